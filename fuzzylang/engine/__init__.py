"""A rule base as a flat plan of primitives, and the ways to run one."""
