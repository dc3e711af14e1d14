//! CSV state tables with `target/output` cells.
