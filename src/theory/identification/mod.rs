//! Words that tell which state a machine is in.
