//! The types of fields, options and arguments, in a form that can be a constant.

/// In the answer about a game whose payoffs were rounded, the quantities become approximate: those of `Number`,
/// `Numbers`, `Profile` and `Distribution`. A `Count`, and whatever is `Any`, stays as it is.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    Truth,
    Label,
    Count,
    Number,
    /// A tuple of numbers, such as one for each player.
    Numbers,
    /// A map to probabilities, or a lone outcome.
    Distribution,
    /// Nested maps that end in probabilities: a profile, a strategy or beliefs.
    Profile,
    Function,
    Game,
    List(&'static Shape),
    /// With values of that shape.
    Map(&'static Shape),
    Record(&'static [Field]),
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub help: &'static str,
}

impl Field {
    pub const fn new(name: &'static str, shape: Shape, help: &'static str) -> Field {
        Field { name, shape, help }
    }

    pub const EXACT: Field = Field::new(
        "exact",
        Shape::Truth,
        "true only if no number in the answer is approximate",
    );
    pub const METHOD: Field = Field::new(
        "method",
        Shape::Label,
        "the algorithm that found the answer",
    );
}
