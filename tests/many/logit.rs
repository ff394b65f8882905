use crate::common::{output, refused};

#[test]
fn qre_says_what_it_has_found() {
    output(
        "let steep = (qre of matrix([[10^15, 0], [0, 1]]))
        assert steep.converged and near(steep.limit[Row][1] * 10^15, 1, 1e-9)
        let three = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
        assert near((qre of bimatrix(three, three) lambda=3).strategies[Col][2], 1/3, 1e-12)
        assert near((qre of matrix([[0, 1, -2], [-1, 0, 3], [2, -3, 0]])).payoffs[Row], 0, 1e-30)
        let penalised = matrix([[-10^30, -10^30], [1, 0], [0, 2]])
        assert near((qre of penalised).limit[Row][2], 2/3, 1e-12)
        game Unanimous {
          players Voter[1..100]
          simultaneously { Voter[i] chooses vote[i] in {Yes, No} }
          payoff Voter[i] = if No in vote then 0 else 1
        }
        assert near((qre).limit[Voter[1]][Yes], 1, 1e-12)",
    );
    // Two of Row's actions differ by less than floats can tell beside the third.
    let lost = "let G = bimatrix([[-3, -8, -13], [3, -36, 80], [46 * 10^14, -86, -53 * 10^14]],
        [[76 * 10^14, 81, 93], [41, 79 * 10^14, 1], [-16 * 10^14, -68, 21]])\n";
    let page = output(&format!("{lost}qre"));
    assert!(
        page.contains("its limit is not known") && !page.contains("Nash"),
        "{page}"
    );
    refused(&format!("{lost}(qre).limit"), 3, &["cannot follow"]);
}
