"""The parts of a `ComposedEncoder`: layouts, orders, namings and annotations."""
