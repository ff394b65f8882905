//! The answer of `info`, for every kind of game.

use selten_game::Label;
use selten_game::tree::TreeSize;
use selten_math::Integer;

use super::phrase::{Details, big_count, player_names};
use crate::diagnostic::{SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// A game's size and shape.
pub struct Info {
    /// `a game in strategic form`.
    pub kind: String,
    pub size: Size,
    pub is_zero_sum: bool,
    /// Nothing in the kinds of game for which it is not decided.
    pub is_symmetric: Option<bool>,
    pub has_perfect_recall: bool,
    pub has_perfect_information: bool,
    pub details: Details,
}

/// The size of a game's tree.
pub enum Size {
    Tree(TreeSize),
    /// How many actions each player has. In the tree, they move in order and see nothing.
    Simultaneous(Vec<usize>),
    Infinite,
}

impl Info {
    /// For a game in which all move at once, with so many actions each.
    pub fn simultaneous(
        kind: impl Into<String>,
        sizes: Vec<usize>,
        is_zero_sum: bool,
        is_symmetric: bool,
    ) -> Info {
        Info {
            kind: kind.into(),
            is_zero_sum,
            is_symmetric: Some(is_symmetric),
            has_perfect_recall: true,
            has_perfect_information: simultaneous_subgames(&sizes) == sizes.len(),
            size: Size::Simultaneous(sizes),
            details: Details::default(),
        }
    }

    pub fn into_record(self, call: &Call) -> SourceResult<Record> {
        let game = call.game()?.name().to_string();
        let players = call.players()?;
        let record = Record::new().with("players", Value::list(players.iter()));
        let mut record = self
            .size
            .add_fields(record)
            .with("zero_sum", self.is_zero_sum);
        if let Some(is_symmetric) = self.is_symmetric {
            record = record.with("symmetric", is_symmetric);
        }
        Ok(record
            .with("perfect_recall", self.has_perfect_recall)
            .with("perfect_information", self.has_perfect_information)
            .printed(move |cx, style| self.page(cx, style, &game, &players)))
    }

    fn page(
        &self,
        cx: &Context,
        style: &Style,
        game: &str,
        players: &[Label],
    ) -> SourceResult<Page> {
        let mut heading = format!("{game} is {}", self.kind);
        if !players.is_empty() {
            let names = player_names(players, &Vec::from_iter(0..players.len()));
            heading += &format!(", with {}: {names}", counted(players.len(), "player"));
        }
        let mut page = Page::new(heading);
        self.details.write(cx, style, &mut page)?;

        if let Size::Tree(size) = &self.size {
            page.line(format!(
                "Its tree has {}, {} and {}.",
                big_count(&size.nodes, "node", style),
                big_count(&size.infosets, "information set", style),
                big_count(&size.subgames, "subgame", style),
            ));
        }
        let sum = if self.is_zero_sum {
            "zero-sum"
        } else {
            "not zero-sum"
        };
        let symmetry = match self.is_symmetric {
            Some(true) => ", and it is symmetric",
            Some(false) => ", and it is not symmetric",
            None => "",
        };
        page.line(format!("It is {sum}{symmetry}."));
        page.line(
            match (self.has_perfect_recall, self.has_perfect_information) {
                (_, true) => "It has perfect information.",
                (true, false) => "It has perfect recall, but not perfect information.",
                (false, false) => "It does not have perfect recall.",
            },
        );
        Ok(page)
    }
}

impl Size {
    fn add_fields(&self, record: Record) -> Record {
        match self {
            Size::Tree(size) => record
                .with("nodes", size.nodes.clone())
                .with("infosets", size.infosets.clone())
                .with("subgames", size.subgames.clone()),
            Size::Simultaneous(sizes) => {
                let counted = sizes.clone();
                record
                    .lazy("nodes", move |cx| {
                        Ok(simultaneous_nodes(cx, &counted)?.into())
                    })
                    .with("infosets", sizes.len())
                    .with("subgames", simultaneous_subgames(sizes))
            }
            Size::Infinite => record,
        }
    }
}

/// A player's node starts a subgame only if nobody before them has a choice.
pub fn simultaneous_subgames(sizes: &[usize]) -> usize {
    let without_choice = sizes.iter().take_while(|&&size| size == 1).count();
    sizes.len().min(without_choice + 1)
}

/// Counts from the leaves up. A run of players with equally many actions is one geometric series.
fn simultaneous_nodes(cx: &Context, sizes: &[usize]) -> SourceResult<Integer> {
    let mut nodes = Integer::ONE;
    for run in sizes.chunk_by(|a, b| a == b).rev() {
        cx.tick()?;
        let ends = Integer::from(run[0]).pow(run.len());
        let inner = match run[0] {
            1 => run.len().into(),
            size => (&ends - Integer::ONE) / (size - 1),
        };
        nodes = inner + ends * nodes;
    }
    Ok(nodes)
}
