"""What a machine is: states, transitions, validation and pure plans. Knows no entities."""
