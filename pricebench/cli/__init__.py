"""The commands, one thin file each. Heavy imports wait inside the functions."""
