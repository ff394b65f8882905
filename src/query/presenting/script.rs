//! A game as a `.game` script: its own rules if it has them, and otherwise its table or its tree written out.

use std::fmt::Write;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Outcome};
use crate::eval::{self, Context, Game, Kind};
use crate::game::tree::{Node, Tree};
use crate::game::{Label, Symbol, Table};
use crate::ir::{ExprKind, Global, Origin};
use crate::math::Rational;
use crate::syntax::{self, is_plain_name};
use crate::value::Value;

/// A tree goes on in a new stage at this depth, so that its brackets nest within the limit.
const STAGE_DEPTH: usize = 40;

pub fn of_game(cx: &Context, game: &Game) -> Outcome<String> {
    let text = match (game.origin(), game.base()) {
        (Some(_), _) | (_, Some(_)) => from_rules(cx, game)?,
        _ if game.kind(cx)? == Kind::Table => from_table(cx, game, &*game.table(cx)?)?,
        _ => from_tree(cx, game, &*game.tree(cx)?)?,
    };
    // Whatever is written must open again.
    let source = cx.sources.add("the saved script", None, text.clone());
    let mut loader = crate::check::Loader::new(cx.sources.clone(), Arc::default());
    match crate::check::check(&source, &mut crate::check::Scope::default(), &mut loader) {
        Ok(_) => Ok(text),
        Err(errors) => {
            Err(Diagnostic::new(format!("{} cannot be written as a script: {}", game.name(), errors[0].message))
                .help("give its arguments names with `let`, or save a finite game as `.nfg` or `.efg`"))
        }
    }
}

/// The definitions that the rules use, the rules, and the call that gives their arguments.
fn from_rules(cx: &Context, game: &Game) -> Outcome<String> {
    let base = game.base().unwrap_or(game);
    let (Some(origin), mut script) =
        (base.origin(), Script { cx, written: Vec::new(), labels: Vec::new(), text: String::new() })
    else {
        return Ok(format!(
            "{}\nlet saved = {}\n",
            of_game(cx, base)?,
            game.name().replacen(base.name(), &script_name(base), 1)
        ));
    };
    script.add_uses(origin)?;
    let mut rules = cx.sources.excerpt(origin.span);
    // The arguments, and whatever `--set` gave, become the defaults.
    for ((_, value), written) in base.parameters().zip(&origin.defaults).collect::<Vec<_>>().into_iter().rev() {
        let place = (written.start - origin.span.start) as usize..(written.end - origin.span.start) as usize;
        if let Some(literal) = literal(value).or_else(|| (base.name() != script_name(base)).then(|| value.to_string()))
        {
            rules.replace_range(place, &literal);
        }
    }
    let call =
        game.base().map(|base| format!("let saved = {}\n", game.name().replacen(base.name(), &script_name(base), 1)));
    let Script { mut labels, text, .. } = script;
    labels.retain(|label| !origin.declared.contains(label));
    let labels: Vec<_> = labels.iter().map(|label| label.as_str()).collect();
    let labels =
        if labels.is_empty() { String::new() } else { format!("let labels_used = {{{}}}\n", labels.join(", ")) };
    Ok(format!("{labels}{text}{rules}\n{}", call.unwrap_or_default()))
}

struct Script<'a> {
    cx: &'a Context,
    written: Vec<Arc<Global>>,
    labels: Vec<Symbol>,
    text: String,
}

impl Script<'_> {
    fn add_uses(&mut self, origin: &Origin) -> Outcome<()> {
        self.labels.extend(origin.labels.iter().filter(|label| !self.labels.contains(label)).collect::<Vec<_>>());
        origin.uses.iter().try_for_each(|global| self.add(global))
    }

    fn add(&mut self, global: &Arc<Global>) -> Outcome<()> {
        if self.written.iter().any(|known| Arc::ptr_eq(known, global)) {
            return Ok(());
        }
        self.written.push(global.clone());
        let (value, name) = (eval::define(self.cx, global)?, global.name);
        let line = match (literal(&value), global.code.get()) {
            (None, Some(code)) => {
                self.add_uses(&code.origin)?;
                let text = self.cx.sources.excerpt(code.origin.span);
                if matches!(code.value.kind, ExprKind::Game(_) | ExprKind::Strategy(_)) {
                    text
                } else {
                    format!("let {text}")
                }
            }
            (literal, _) => format!("let {name} = {}", literal.unwrap_or_else(|| value.to_string())),
        };
        self.text.extend([&line, "\n"]);
        Ok(())
    }
}

/// The text of a value that is made of labels and rationals. Every label is in quotes, so that it needs no declaring.
fn literal(value: &Value) -> Option<String> {
    value.to_label().ok().map(|label| written(&label))
}

fn written(label: &Label) -> String {
    let all = |parts: &[Label]| parts.iter().map(written).collect::<Vec<_>>().join(", ");
    match label {
        Label::Text(text) => syntax::quoted(text.as_str()),
        Label::Member(family, index) => format!("{}[{index}]", syntax::quoted(family.as_str())),
        Label::Tuple(parts) => format!("({}{})", all(parts), if parts.len() == 1 { "," } else { "" }),
        Label::List(parts) => format!("[{}]", all(parts)),
        Label::Map(entries) => format!(
            "{{{}}}",
            entries
                .iter()
                .map(|(key, value)| format!("{}: {}", written(key), written(value)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        other => other.to_string(),
    }
}

/// A label as the head of a row or a branch, or as a player.
fn head(label: &Label) -> String {
    match label {
        Label::Number(_) | Label::Truth(_) => label.to_string(),
        _ => name(label),
    }
}

fn name(label: &Label) -> String {
    let text = label.to_string();
    if is_plain_name(&text) && text.starts_with(char::is_uppercase) { text } else { syntax::quoted(&text) }
}

fn script_name(game: &Game) -> String {
    let name = game.name().split(['(', '.']).next().unwrap_or_default();
    if game.origin().is_some() || (is_plain_name(name) && name.starts_with(char::is_uppercase)) {
        name.into()
    } else {
        "Saved".into()
    }
}

fn opening(game: &Game, players: &[Label]) -> String {
    format!("game {} {{\nplayers {}\n", script_name(game), players.iter().map(name).collect::<Vec<_>>().join(", "))
}

fn amounts<'a>(game: &Game, payoffs: impl Iterator<Item = &'a Rational>) -> String {
    payoffs
        .map(|payoff| if game.in_costs() { -payoff } else { payoff.clone() }.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn unit(game: &Game) -> &'static str {
    if game.in_costs() { "cost" } else { "payoff" }
}

/// The players after the first two move unseen, and their moves pick the table.
fn from_table(cx: &Context, game: &Game, table: &Table) -> Outcome<String> {
    let players = table.players();
    if players.len() == 1 {
        return from_tree(cx, game, &*game.tree(cx)?);
    }
    let mut text = opening(game, players);
    for (other, player) in players.iter().enumerate().skip(2) {
        let actions: Vec<_> = table.actions(other).iter().map(head).collect();
        _ = writeln!(text, "{} chooses move{} in {{{}}} seen by nobody", name(player), other + 1, actions.join(", "));
    }
    for page in 0..table.stride(1) {
        let chose = |other: usize| {
            format!("move{} == {}", other + 1, head(&table.actions(other)[table.action_at(page, other)]))
        };
        let tests: Vec<_> = (2..players.len()).map(chose).collect();
        let (open, close) =
            if tests.is_empty() { (String::new(), "") } else { (format!("if {} {{\n", tests.join(" and ")), "}\n") };
        _ = writeln!(
            text,
            "{open}{}s {{\n| {}",
            unit(game),
            table.actions(1).iter().map(head).collect::<Vec<_>>().join(" | ")
        );
        for (row, action) in table.actions(0).iter().enumerate() {
            cx.control.check()?;
            text.push_str(&head(action));
            for cell in
                (0..table.actions(1).len()).map(|column| row * table.stride(0) + column * table.stride(1) + page)
            {
                text.extend([" | ", &amounts(game, (0..players.len()).map(|player| &table.payoffs(player)[cell]))]);
            }
            text.push('\n');
        }
        text.extend(["}\n", close]);
    }
    formatted(cx, text + "}\n")
}

/// Every move names its information set, so it does not matter who sees what.
fn from_tree(cx: &Context, game: &Game, tree: &Tree) -> Outcome<String> {
    let (mut text, mut stages) = (opening(game, tree.players()), Vec::new());
    subtree(cx, game, tree, (0, 0), &mut text, &mut stages)?;
    while let Some(node) = stages.pop() {
        _ = writeln!(text, "stage From{node} {{");
        subtree(cx, game, tree, (node, 0), &mut text, &mut stages)?;
        text.push_str("}\n");
    }
    formatted(cx, text + "}\n")
}

fn subtree(
    cx: &Context,
    game: &Game,
    tree: &Tree,
    (node, depth): (usize, usize),
    text: &mut String,
    stages: &mut Vec<usize>,
) -> Outcome<()> {
    cx.tick()?;
    let odds = match tree.node(node) {
        Node::Leaf(payoffs) => return Ok(_ = writeln!(text, "{} {}", unit(game), amounts(game, payoffs.iter()))),
        _ if depth == STAGE_DEPTH => {
            stages.push(node);
            return Ok(_ = writeln!(text, "play From{node}"));
        }
        Node::Chance(lottery) => {
            text.push_str("chance {\n");
            &lottery.probabilities[..]
        }
        Node::Decision { player, infoset } => {
            _ = writeln!(
                text,
                "{} chooses at infoset {} {{",
                name(&tree.players()[player]),
                written(&tree.infoset_name(infoset))
            );
            &[]
        }
    };
    for (action, child) in tree.children(node).enumerate() {
        let odds = odds.get(action).map(|odds| format!(": {odds}")).unwrap_or_default();
        _ = write!(text, "{}{odds} -> ", head(&tree.branches(node)[action]));
        subtree(cx, game, tree, (child, depth + 1), text, stages)?;
    }
    text.push_str("}\n");
    Ok(())
}

fn formatted(cx: &Context, text: String) -> Outcome<String> {
    syntax::format(&cx.sources.add("the saved script", None, text)).map_err(|mut errors| errors.remove(0))
}
