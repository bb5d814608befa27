"""The simulation loop, and running many tasks locally or on a cluster."""
