//! The words for each reason why a list of equilibria may be incomplete.

use selten_math::Integer;
use selten_solve::set::Reason;

const SEARCH_ON: &str =
    "a full search would take long; ask for `one`, or search on with `--unlimited`";
const CURVED: &str =
    "a continuum is curved, so its corners do not span it and its components are not proved";
const PART: &str =
    "a part of the game has a continuum of equilibria, of which only the corners were followed";
const SWAPS: &str = "the players can change places in each of these";
const NO_FORMULA: &str =
    "the replies have no formula, so the best move before them was searched for, and is not proved";
const UNTRIED: &str =
    "several move at once before others reply, and not every piece of the replies was tried";
const TIES: &str =
    "ties can be broken in too many ways to list, so one pure equilibrium stands for each payoff";
const PATHS: &str = "paths of play, so one stands for each payoff";

/// A clause that can follow "there may be more:".
#[allow(
    clippy::too_many_lines,
    reason = "it is a table, with one row for each reason"
)]
pub fn reason_text(reason: &Reason) -> String {
    use Reason::*;
    let text = match reason {
        Stopped => "the search was stopped",
        OneAsked => "only one was asked for",
        OneSought => "only one was sought",
        BestSought => "only the best was sought",
        DistinctPoolsSought => "those with two signals from the same types were not sought",
        PureSenderSought => "those in which a type mixes were not sought",
        OneMixerSought => {
            "those in which several types mix, or one among three signals, were not sought"
        }
        RangesWithoutFormula => "for some ways to share the signals, the ranges have no formula",
        PureRepliesSought => "some mixed replies were not sought",
        SureBeliefsTried => "off the path, only beliefs that are sure of the type were tried",
        PureSought => "mixed equilibria were not sought",
        PerfectSought => "only subgame-perfect ones were sought",
        CutoffsSought => "only equilibria in cutoffs were sought",
        OrdersUntried => "not every order of the actions along the types was tried",
        WordsUntried(most) => &format!("at most {most} messages were tried"),
        RepliesUntried(player) => &format!("not every reply of {player} off the path was tried"),
        JumpingPayoffs => "where a payoff jumps, a best response may meet no equation",
        EndingSought => "without a discount, only those that are sure to end were sought",
        AtomlessSought => "pure ones, and others with atoms, were not sought",
        MonotoneSought => "nothing proves that no other strategies make one",
        MonotoneBidsSought => "only a symmetric one in strictly monotone bids was sought",
        OnePieceSought => "only those that solve a first-order condition were sought",
        EndsUntried => "not every way to stay at the ends of the intervals was tried",
        CoefficientContinuum => "the coefficients fill a continuum, of which one point was tried",

        ListFull(most) => &format!("only the first {most} are listed"),
        TooManyProfiles(most) => &format!("there are more than {most}; `outcomes` lists fewer"),
        PureSearchLimit => "the search for pure ones was cut short",
        WorkLimit => SEARCH_ON,
        MemoryLimit => "the search reached its limit of memory",
        Refused(error) => &error.to_string(),

        DegenerateSupports(count) => {
            &format!("the equations of {count} of the supports were too degenerate to settle")
        }
        UnsolvedEquations => "some of the equations could not be settled",
        Curved => CURVED,
        SymmetryAtCorners => "only the corners of each continuum were tested for symmetry",
        SubgameContinuum => PART,
        IrrationalSubgame => "a subgame has irrational equilibria, which were left out",

        Arrangements(total) => &format!("{SWAPS}, which makes {} in all", large_count(total)),
        TooManyTies => TIES,
        TooManyPaths(Some(count)) => &format!("there are {count} {PATHS}"),
        TooManyPaths(None) => &format!("there are over 10^19 {PATHS}"),
        FirstActionAtTies => {
            "ties can be broken in too many ways to follow, so each went to the first action"
        }
        SampledPayoffs => {
            "their payoffs are too many to list, so these are a sample that spans them"
        }
        StageCorners => {
            "those listed play a cell or a corner of the stage game's equilibria in each round"
        }

        BeliefsUndecided(player) => {
            &format!("the search for consistent beliefs for {player} reached its limit")
        }
        BeliefsVary(player) => &format!(
            "what {player} may believe off the path varies along a continuum of strategies"
        ),
        OneBeliefTried(player) => {
            &format!("only one belief of {player}'s about a hidden move was tried")
        }
        LimitBeliefs => {
            "a move that no type makes was put down to the type that is nearest to making it"
        }
        SampledParameter => {
            "the changes that the refinement makes were searched for, and not derived"
        }
        IrrationalParameter => "at an irrational value, only the formulas beside it were followed",
        IncompleteAt(value) => &format!("the answer at {value} is not complete"),
        TremblesUndecided => "the conditions on the trembles of some were too hard to decide",
        TooManyReplies(most) => &format!(
            "the replies off the path make more than {most} corners, so one is listed for each outcome, as with \
             `outcomes`; the families are all there"
        ),

        Numerical => "the search was in floating point",
        ComparedInFloats => "some numbers were compared in floats",

        TiedReplies => {
            "after a whole range of moves there are several replies, and only one was followed"
        }
        TiedMoves => "a whole range of moves is equally good, and only its ends are listed",
        TiedChoices => "a whole range of moves is equally good, and only some of them are listed",
        RepliesWithoutFormula => NO_FORMULA,
        UntriedReplies => UNTRIED,
        ValueContinuum => "a whole range of values fits the states, and only a few are listed",
        EarlyContinuum => "the first moves have a continuum of equilibria, which is only sampled",
        OtherSplits => "the same costs may come from other splits of the traffic among the paths",
    };
    text.into()
}

/// `3628800`, or `over 10^40`.
fn large_count(count: &Integer) -> String {
    const MOST_DIGITS: usize = 15;
    let digits = count.to_string();
    if digits.len() > MOST_DIGITS {
        format!("over 10^{}", digits.len() - 1)
    } else {
        digits
    }
}
