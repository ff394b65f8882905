//! Room on the stack for recursions that are as deep as a script makes them. No thread is started for it.

/// The checker, the evaluator and the solvers run on a stack of this size. Only the part that they use takes memory.
const LARGE_STACK: usize = 128 << 20;

/// Enough for the deepest expression between two calls. With less left, the stack grows by a new segment.
const RESERVE: usize = 1 << 20;
const SEGMENT: usize = 32 << 20;

/// Runs the work on a large stack, unless this one is about as large or the system has no room for another.
///
/// A [`Session`](crate::Session) does this for each call. A shell that does it once, around all its work, saves that
/// cost, and can also drop a value that nests very deeply.
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    let is_large = stacker::remaining_stack().is_some_and(|left| left > LARGE_STACK / 2);
    if is_large || !can_allocate(LARGE_STACK) {
        return work();
    }
    stacker::grow(LARGE_STACK, work)
}

/// Runs one level of a recursion, on a new segment if the stack is nearly full.
#[inline(always)]
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE, SEGMENT, work)
}

/// `stacker` panics if it gets no memory, so this asks first.
fn can_allocate(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(trial);
    is_granted
}
