//! Each kind of picture, as SVG and as LaTeX. To see one, copy a snapshot's text into a file of its own.

use selten::{MemoryHost, Session};

use crate::common::text_of;

/// `script` ends with a `draw` that lacks its file.
#[track_caller]
fn looks_as_before(name: &str, script: &str) {
    let files = MemoryHost::default();
    for ending in ["svg", "tex"] {
        let file = format!("{name}.{ending}");
        let mut session = Session::with_host(files.clone());
        session.run(&format!("{script} file={file:?}")).unwrap();
        insta::assert_snapshot!(file.as_str(), text_of(&files, &file));
    }
}

#[test]
fn a_table_with_a_page_for_each_move_of_its_third_player() {
    looks_as_before(
        "table",
        "game Share {
           players Ann, Bob, Cy
           Cy chooses c in {Near, Far} seen by nobody
           let k = if c == Near then 1 else 1/2
           costs { | Left | Right; Up | k, 0, 1 | 2, 1, k; Down | 0, 3, 0 | k, k, 2 }
         }
         draw",
    );
}

#[test]
fn marked_cells_and_best_response_curves() {
    looks_as_before(
        "best_responses",
        "draw equilibria of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])",
    );
}

#[test]
fn regions_of_payoffs() {
    looks_as_before(
        "regions",
        "draw folk of bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]])",
    );
}

#[test]
fn curves_with_breakpoints() {
    looks_as_before(
        "regimes",
        "game Offer(x = 0) { players A, B; payoffs { | L; T | x, 1; D | 1, 0 } }
         draw equilibria vary=x from=0 to=2",
    );
}

#[test]
fn a_tree_with_information_sets_beliefs_and_the_path_of_play() {
    looks_as_before(
        "tree",
        "game Bluff {
           players Ann, Bob
           zero_sum
           chance card ~ {High: 1/2, Low: 1/2} seen by Ann
           let sign = if card == High then 1 else -1
           Ann chooses {
             Check -> payoff sign
             Bet -> Bob chooses { Fold -> payoff 1; Call -> payoff 2 * sign }
           }
         }
         draw pbe",
    );
}

#[test]
fn a_signalling_game() {
    looks_as_before(
        "signalling",
        "game Meal {
           players Sender, Receiver
           types Sender ~ {Strong: 9/10, Weak: 1/10}
           Sender chooses meal in {Beer, Quiche}
           Receiver chooses reply in {Duel, Retreat}
           let tough = type(Sender) == Strong
           payoff Sender = (if tough == (meal == Beer) then 1 else 0) + (if reply == Retreat then 2 else 0)
           payoff Receiver = if tough == (reply == Retreat) then 1 else 0
         }
         draw pbe pure intuitive",
    );
}

#[test]
fn paths_in_the_simplex() {
    looks_as_before(
        "simplex",
        "draw dynamics fictitious T=6 of matrix([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])",
    );
}

#[test]
fn a_graph_with_loops_and_arrows_both_ways() {
    looks_as_before(
        "graph",
        "game Machine {
           players Owner
           discount 9/10
           state Good { payoff 10; transition {Good: 0.7, Worn: 0.3} }
           state Worn {
             Owner chooses {
               Run -> { payoff 4; transition Worn }
               Repair -> { payoff -5; transition Good }
             }
           }
         }
         draw policy",
    );
}

#[test]
fn a_tree_with_fans() {
    looks_as_before(
        "fans",
        "game Entry {
           players Inc, Ent
           Inc chooses x in interval(0, 12)
           Ent chooses {
             Out -> payoff x * (12 - x), 0
             In  -> { Ent chooses y in interval(0, 12); payoff x * (12 - x - y), y * (12 - x - y) - 4 }
           }
         }
         draw spe",
    );
}

/// Ann's has two pieces, and nothing joins them.
#[test]
fn best_responses_that_jump_and_never_meet() {
    looks_as_before(
        "jumps",
        "game Chase {
           players Ann, Bob
           simultaneously { Ann chooses x in interval(0, 1); Bob chooses y in interval(0, 1) }
           payoff (x - y)^2, -(x - y)^2
         }
         draw equilibria pure",
    );
}
