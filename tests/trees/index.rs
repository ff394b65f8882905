//! The field `index`, in whole lists and in narrower ones.

use crate::common::{error, output};

#[test]
fn a_narrower_list_has_the_indices_of_the_nash_components() {
    output(
        "game Outside {
           players Ann, Bob
           Ann chooses { Out -> payoff 2, 2; In -> payoffs { | L | R
             T | 3, 1 | 0, 0
             B | 0, 0 | 1, 3
           } }
         }
         let is_right(found) = all([found.index[e.component] == (if e.payoffs == (3, 1) then 1 else 0) for e in found.equilibria])
         assert (equilibria).components == 2 and (spe).components == 3
         assert all([is_right(found) for found in [(equilibria), (equilibria pure), (spe), (spe one), (sequential), (pbe outcomes)]])
         assert is_right((equilibria of strategic(Outside))) and is_right((equilibria perfect of strategic(Outside)))",
    );
}

#[test]
fn a_symmetric_list_has_the_indices_of_the_two_player_game() {
    output(
        "let Chicken = bimatrix([[0, 3], [1, 2]], [[0, 1], [3, 2]])
         assert (equilibria symmetric of Chicken).index == [-1]",
    );
}

#[test]
fn three_players_have_no_index() {
    let refusal = error(
        "game Trio { players P[1..3]; simultaneously { P[i] chooses q[i] in 1..2 }; payoff P[i] = q[i] }
         (equilibria).index",
    );
    assert!(refusal.contains("no field `index`"), "{refusal}");
}
