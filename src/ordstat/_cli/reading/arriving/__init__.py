"""The parts of `live`: what a stream keeps between its lines."""
