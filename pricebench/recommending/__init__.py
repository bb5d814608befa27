"""The next batch's offer, from a sales log, by one of the benchmark's learners."""
