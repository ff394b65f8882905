use crate::common::formatted;

#[test]
fn it_aligns_tables_and_keeps_comments() {
    let messy = "\n\ngame  G( n=2 ){ # two players\nplayers Ann,Bob\n\n\n\n\tpayoffs{\n|Left  side|R\nT|1,-1|n*2,0 # top\n# between\n\"a|b\"|-10,1|0,0\n}\n\
        Ann chooses{\nIn->payoff 1,2\nFurther ->{end}\n}\npayoffs {\n||L|\n|-|-|\n|Top|1,1|\n}\n}\nlet f=x=>x+-1\nlet y = 1 +\n2\nregret T = 10 of G ;{ A :1 }";
    let clean = formatted(messy).unwrap();
    insta::assert_snapshot!(clean);
    assert_eq!(formatted(&clean).unwrap(), clean);
}

#[test]
fn it_refuses_what_does_not_parse() {
    assert_eq!(formatted("game G {"), None);
}
