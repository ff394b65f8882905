//! The words for each reason why a list of equilibria may be incomplete.

use selten_math::Integer;
use selten_solve::set::Reason;

/// A clause that can follow "there may be more:".
pub fn reason_text(reason: &Reason) -> String {
    let text = match reason {
        Reason::Stopped => "the search was stopped",
        Reason::OneAsked => "only one was asked for",
        Reason::OneSought => "only one was sought",
        Reason::BestSought => "only the best was sought",
        Reason::PureSought => "mixed equilibria were not sought",
        Reason::CutoffsSought => "only equilibria in cutoffs were sought",

        Reason::ListFull(most) => &format!("only the first {most} are listed"),
        Reason::TooManyProfiles(most) => {
            &format!("there are more than {most}; `outcomes` lists fewer")
        }
        Reason::PureSearchLimit => "the search for pure ones was cut short",
        Reason::WorkLimit => {
            "a full search would take long; ask for `one`, or search on with `--unlimited`"
        }
        Reason::MemoryLimit => "the search reached its limit of memory",
        Reason::Refused(error) => &error.to_string(),

        Reason::DegenerateSupports(count) => {
            &format!("the equations of {count} of the supports were too degenerate to settle")
        }
        Reason::UnsolvedEquations => "some of the equations could not be settled",
        Reason::Curved => {
            "a continuum is curved, so its corners do not span it and its components are not proved"
        }
        Reason::SymmetryAtCorners => "only the corners of each continuum were tested for symmetry",
        Reason::SubgameContinuum => {
            "a part of the game has a continuum of equilibria, of which only the corners were followed"
        }
        Reason::IrrationalSubgame => "a subgame has irrational equilibria, which were left out",

        Reason::Arrangements(total) => &format!(
            "the players can change places in each of these, which makes {} in all",
            large_count(total)
        ),
        Reason::TooManyTies => {
            "ties can be broken in too many ways to list, so one pure equilibrium stands for each payoff"
        }
        Reason::TooManyPaths(count) => {
            let count = count.map_or("over 10^19".into(), |count| count.to_string());
            &format!("there are {count} paths of play, so one stands for each payoff")
        }
        Reason::FirstActionAtTies => {
            "ties can be broken in too many ways to follow, so each went to the first action"
        }
        Reason::SampledPayoffs => {
            "their payoffs are too many to list, so these are a sample that spans them"
        }
        Reason::StageCorners => {
            "those listed play a cell or a corner of the stage game's equilibria in each round"
        }

        Reason::BeliefsUndecided(player) => {
            &format!("the search for consistent beliefs for {player} reached its limit")
        }
        Reason::BeliefsVary(player) => &format!(
            "what {player} may believe off the path varies along a continuum of strategies"
        ),
        Reason::TooManyReplies(most) => &format!(
            "the replies off the path make more than {most} corners, so one is listed for each outcome, as with \
             `outcomes`; the families are all there"
        ),

        Reason::Numerical => "the search was in floating point",
        Reason::ComparedInFloats => "some numbers were compared in floats",
        Reason::ConcavityUnproved => "a payoff could not be proved concave",
        Reason::TiedReplies => {
            "after a whole range of moves there are several replies, and only one was followed"
        }
        Reason::TiedMoves => "a whole range of moves is equally good, and only its ends are listed",
        Reason::RepliesWithoutFormula => {
            "the replies have no formula, so the best move before them was searched for, and is not proved"
        }
        Reason::UntriedReplies => {
            "several move at once before others reply, and not every piece of the replies was tried"
        }
        Reason::OtherSplits => {
            "the same costs may come from other splits of the traffic among the paths"
        }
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
