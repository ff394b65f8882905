//! Four floats side by side, as one vector instruction takes them.

pub const LANES: usize = 4;
pub type Quad = [f64; LANES];

pub const ZERO: Quad = [0.0; LANES];

/// Joins two quads lane by lane.
#[inline(always)]
pub fn zip(a: Quad, b: Quad, join: impl Fn(f64, f64) -> f64) -> Quad {
    [
        join(a[0], b[0]),
        join(a[1], b[1]),
        join(a[2], b[2]),
        join(a[3], b[3]),
    ]
}

#[inline(always)]
pub fn map(a: Quad, change: impl Fn(f64) -> f64) -> Quad {
    [change(a[0]), change(a[1]), change(a[2]), change(a[3])]
}

#[inline(always)]
pub fn add(a: Quad, b: Quad) -> Quad {
    zip(a, b, |a, b| a + b)
}

#[inline(always)]
pub fn sub(a: Quad, b: Quad) -> Quad {
    zip(a, b, |a, b| a - b)
}

#[inline(always)]
pub fn mul(a: Quad, b: Quad) -> Quad {
    zip(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn gather(values: &[f64], slots: [u32; LANES]) -> Quad {
    [
        values[slots[0] as usize],
        values[slots[1] as usize],
        values[slots[2] as usize],
        values[slots[3] as usize],
    ]
}
