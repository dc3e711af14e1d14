//! KISS2 state tables of circuits.
