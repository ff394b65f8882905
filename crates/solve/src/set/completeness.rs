//! Whether a set holds every equilibrium, and if that is not proved, why. The words for each reason are the caller's.

use selten_game::Label;
use selten_math::{Error, Integer, Rational};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Completeness {
    /// It is proved that nothing is missing.
    #[default]
    Complete,
    Incomplete(Reason),
}

/// Why equilibria may be missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The time ran out, or the search was cancelled.
    Stopped,
    /// The caller wanted only one.
    OneAsked,
    /// The method finds only one.
    OneSought,
    /// The method finds only the best.
    BestSought,
    /// The method finds only pure ones.
    PureSought,
    PerfectSought,
    /// The method finds only those in cutoffs.
    CutoffsSought,
    /// There are too many orders of the actions along the types.
    OrdersUntried,
    /// Cheap talk was tried with at most this many messages.
    WordsUntried(usize),
    /// Not every reply of this player off the path was tried.
    RepliesUntried(Label),
    /// A payoff jumps or is undefined at a place that depends on the strategies.
    JumpingPayoffs,
    /// The method finds only those that are sure to end the game.
    EndingSought,
    /// In a signalling game: only those in which no two signals come from the same types.
    DistinctPoolsSought,
    /// In a signalling game: only those in which no type mixes.
    PureSenderSought,
    /// In a signalling game: only those in which at most one type mixes, between two signals.
    OneMixerSought,
    /// In a signalling game: only those in which no reply is mixed but a first, finite one, between two actions.
    PureRepliesSought,
    /// In a signalling game, the ends of some ranges have no formula.
    RangesWithoutFormula,
    /// In a signalling game, the replies to a belief that is not sure of the type have no formula.
    SureBeliefsTried,
    /// The method finds only mixtures without atoms.
    AtomlessSought,
    /// The methods find only some of those that are monotone in the type.
    MonotoneSought,
    /// The method finds only a symmetric one in strictly monotone bids.
    MonotoneBidsSought,
    /// Each affine strategy was sought from one piece of its player's payoff.
    OnePieceSought,
    /// Not every choice of the actions that stay at an end of their intervals was tried.
    EndsUntried,
    /// The coefficients of affine strategies fill a continuum, of which one point was followed.
    CoefficientContinuum,

    /// The list holds this many, which is the most that it may.
    ListFull(usize),
    /// There are more whole profiles than this, though there may be few outcomes.
    TooManyProfiles(usize),
    /// A search for pure ones, which stood in for the full one, met its limit on work.
    PureSearchLimit,
    /// The search met its limit on work.
    WorkLimit,
    /// The search met its limit on memory.
    MemoryLimit,
    /// The search for all of them ended in this error, and a few were found in another way.
    Refused(Error),

    /// The equations of this many supports were not solved.
    DegenerateSupports(usize),
    /// Some first-order conditions were not solved.
    UnsolvedEquations,
    /// A continuum is not the hull of its corners.
    Curved,
    /// Only the corners of a continuum were tested for symmetry.
    SymmetryAtCorners,
    /// Only the corners of a subgame's continuum were followed into the play before it.
    SubgameContinuum,
    /// A subgame's irrational equilibria were left out.
    IrrationalSubgame,

    /// Profiles that differ only by who plays what are listed once. There are this many in all.
    Arrangements(Integer),
    /// One equilibrium stands for each payoff, because ties can be broken in too many ways.
    TooManyTies,
    /// One equilibrium stands for each payoff, because there are this many paths of play, or more than a `u64` holds.
    TooManyPaths(Option<u64>),
    /// Each tie went to the first action.
    FirstActionAtTies,
    /// The list is a sample that spans the payoffs.
    SampledPayoffs,
    /// Each round of a repeated game is a cell, or a corner of the stage game's equilibria.
    StageCorners,

    /// The search for this player's consistent beliefs met its limit.
    BeliefsUndecided(Label),
    /// What this player may believe off the path varies along a continuum.
    BeliefsVary(Label),
    /// Of what this player may believe of a hidden move, one belief was tried.
    OneBeliefTried(Label),
    /// After a move that no type makes, only the belief in the type that is nearest to making it was tried.
    LimitBeliefs,
    /// Between the values at which the unrefined equilibria change, the refinement was tested only at samples.
    SampledParameter,
    /// At an irrational value of the parameter, only the limits of the formulas beside it are known.
    IrrationalParameter,
    /// The list at this value of the parameter is not complete.
    IncompleteAt(Rational),
    /// For some equilibria it was not decided whether any trembles support them.
    TremblesUndecided,
    /// One equilibrium stands for each outcome, because the replies off the path make more corners than this.
    TooManyReplies(usize),

    /// The equilibria were found in floats, with no proof that there are no others.
    Numerical,
    /// A comparison that decides what is listed was made in floats.
    ComparedInFloats,

    /// One of several replies to a range of moves was followed.
    TiedReplies,
    /// Only the ends of a range of equally good moves are listed.
    TiedMoves,
    /// Several joint moves have infinitely many best values, and one stands for each payoff that was met.
    TiedChoices,
    /// A best move was searched for, since the replies to it have no formula.
    RepliesWithoutFormula,
    /// Several move at once, and not every piece of the later replies was tried.
    UntriedReplies,
    /// Those moves have a continuum of equilibria, of which some members are listed.
    EarlyContinuum,
    /// The states' values fill a continuum, of which a few points were followed.
    ValueContinuum,
    /// Traffic may split among the paths in other ways, at the same costs.
    OtherSplits,
}

impl Completeness {
    pub fn unless_stopped(is_stopped: bool) -> Completeness {
        is_stopped.then_some(Reason::Stopped).into()
    }

    pub fn is_complete(&self) -> bool {
        *self == Completeness::Complete
    }

    pub fn is_stopped(&self) -> bool {
        self.reason() == Some(&Reason::Stopped)
    }

    pub fn reason(&self) -> Option<&Reason> {
        match self {
            Completeness::Complete => None,
            Completeness::Incomplete(reason) => Some(reason),
        }
    }

    /// Records a reason. The first one stays, unless the search is stopped later.
    pub fn note(&mut self, reason: Reason) {
        if self.is_complete() || reason == Reason::Stopped {
            *self = reason.into();
        }
    }

    /// Takes in what is known of a part of the search.
    pub fn include(&mut self, part: Completeness) {
        if let Completeness::Incomplete(reason) = part {
            self.note(reason);
        }
    }
}

impl From<Reason> for Completeness {
    fn from(reason: Reason) -> Completeness {
        Completeness::Incomplete(reason)
    }
}

impl From<Option<Reason>> for Completeness {
    fn from(reason: Option<Reason>) -> Completeness {
        reason.map_or(Completeness::Complete, Completeness::Incomplete)
    }
}
