//! Games on their way into a session from Rust or from a file, and out of it.

use std::path::Path;
use std::sync::Arc;

use super::{Error, Session, Value};
use crate::check::Type;
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::{self, Context, Game, Kind};
use crate::runtime::value::Value as Inner;
use crate::source::Span;
use crate::syntax;
use selten_game::tree::Tree;
use selten_game::{Label, Table};

/// A game that was built in Rust, for [`Session::define`].
#[non_exhaustive]
pub enum FiniteGame {
    Table(Box<Table>),
    Tree(Box<Tree>),
}

impl From<Table> for FiniteGame {
    fn from(table: Table) -> FiniteGame {
        FiniteGame::Table(table.into())
    }
}

impl From<Tree> for FiniteGame {
    fn from(tree: Tree) -> FiniteGame {
        FiniteGame::Tree(tree.into())
    }
}

/// A game that a session has defined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedGame {
    pub name: String,
    pub game: Value,
    /// Each with its value.
    pub parameters: Vec<(String, Value)>,
}

impl Session {
    /// Gives a table or a tree a name, and makes it the current game. Its labels become known.
    ///
    /// ```
    /// use selten::game::Table;
    /// use selten::math::Rational;
    ///
    /// let row = |cells: [i32; 2]| vec![cells.map(Rational::from).to_vec()];
    /// let mut session = selten::Session::new();
    /// session.define("Offer", Table::bimatrix(row([3, 0]), row([1, 2]))?)?;
    /// assert_eq!(session.eval("(equilibria of Offer).payoffs")?.to_string(), "[(0, 2)]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(&mut self, name: &str, game: impl Into<FiniteGame>) -> Result<(), Error> {
        let game = match game.into() {
            FiniteGame::Table(table) => Game::from_table(name, *table, None),
            FiniteGame::Tree(tree) => Game::from_tree(name, *tree, None),
        };
        self.define_game(name, game)
    }

    /// The games that have a name, and the error of each definition that may be one but fails.
    ///
    /// One that needs a solver to come about is left out until it has been used.
    pub fn games(&self) -> Vec<Result<NamedGame, Error>> {
        let mut games = Vec::new();
        for (global, found, asks) in self.scope.globals() {
            let may_be_game = !asks && matches!(found, Type::Game(_) | Type::Dynamic);
            if !may_be_game && global.value.get().is_none() {
                continue;
            }
            match self.evaluate(|cx| eval::define(cx, global)) {
                Ok(Inner::Game(game)) => games.push(Ok(named(global.name.as_str(), game))),
                Ok(_) => {}
                Err(error) => games.push(Err(error)),
            }
        }
        games
    }

    /// The game that a query without `of` is about.
    pub fn current_game(&self) -> Result<Option<Value>, Error> {
        let latest = self.scope.candidates().map(Arc::as_ref);
        let game = self.evaluate(|cx| eval::current_game(cx, latest))?;
        Ok(game.map(Value))
    }

    /// Builds each of [`Session::games`], and solves nothing. The error has all that fail.
    ///
    /// `source` is what an error calls the place of a game that has no rules to point at.
    pub fn build_games(&self, source: &str) -> Result<(), Error> {
        let question = self.script(source, "info");
        let asked = Span::new(question.0.id, 0..question.0.text.len());
        let mut failures = Vec::new();
        for named in self.games() {
            let built = named.and_then(|named| self.evaluate(|cx| build(cx, named.game.0, asked)));
            failures.extend(built.err());
        }
        failures.into_iter().reduce(Error::and).map_or(Ok(()), Err)
    }

    /// What kind of game this is.
    pub fn kind(&self, game: &Value) -> Result<Kind, Error> {
        self.evaluate(|cx| game.0.game()?.kind(cx))
    }

    /// A game in strategic form, as the solvers take it.
    pub fn table(&self, game: &Value) -> Result<Arc<Table>, Error> {
        self.evaluate(|cx| game.0.game()?.table(cx))
    }

    /// Any finite game as a tree.
    pub fn tree(&self, game: &Value) -> Result<Arc<Tree>, Error> {
        self.evaluate(|cx| game.0.game()?.tree(cx))
    }

    /// The game is named after its file, unless that name cannot be written or would hide a query or a built-in.
    pub(super) fn open_game(&mut self, path: &Path) -> Result<(), Error> {
        let game = super::evaluate_in(&self.context, |cx| eval::files::game(cx, path))?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let catalogue = self.context.catalogue;
        let is_taken =
            catalogue.query(&stem).is_some() || catalogue.overloads(&stem).next().is_some();
        let is_free = syntax::is_plain_name(&stem) && !is_taken;
        self.define_game(if is_free { &stem } else { "loaded" }, game)
    }

    fn define_game(&mut self, name: &str, game: Game) -> Result<(), Error> {
        for label in self.evaluate(|cx| labels(cx, &game))? {
            if let Label::Text(text) = label {
                self.scope.declare_label(text);
            }
        }
        self.scope.define_game(name, game);
        Ok(())
    }
}

fn named(name: &str, game: Game) -> NamedGame {
    let mut parameters = Vec::new();
    for (name, value) in game.parameters() {
        parameters.push((name.to_string(), Value(value.clone())));
    }
    NamedGame {
        name: name.into(),
        game: Value(game.into()),
        parameters,
    }
}

/// Asks `info`, which needs the whole game and no solver.
fn build(cx: &Context, game: Inner, asked: Span) -> SourceResult<()> {
    let info = cx.catalogue.query("info").expect("`info` is a query");
    let span = game.game()?.span().unwrap_or(asked);
    Call::new(cx, info, game, vec![], vec![], None, span).answer()?;
    Ok(())
}

/// The names of a table's or a tree's players, actions, information sets and chance outcomes.
fn labels(cx: &Context, game: &Game) -> SourceResult<Vec<Label>> {
    let mut labels = game.players(cx)?.to_vec();
    if game.kind(cx)? == Kind::Table {
        let table = game.table(cx)?;
        for player in 0..table.players().len() {
            labels.extend_from_slice(table.actions(player));
        }
        return Ok(labels);
    }

    let tree = game.tree(cx)?;
    for infoset in 0..tree.infoset_count() {
        labels.extend_from_slice(tree.actions(infoset));
        labels.push(tree.infoset_name(infoset));
    }
    for lottery in tree.lotteries() {
        labels.extend_from_slice(&lottery.outcomes);
    }
    Ok(labels)
}
