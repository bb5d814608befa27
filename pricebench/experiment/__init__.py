"""From YAML, overrides and sweeps to a validated plan."""
