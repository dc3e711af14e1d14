//! Exact weighted set cover.
