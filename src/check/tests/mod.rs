//! Tests of the engine that need the crate's private parts.

mod generator;
mod shortcuts;
