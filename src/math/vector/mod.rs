//! Loops over floats, on the vector instructions that the processor has.
