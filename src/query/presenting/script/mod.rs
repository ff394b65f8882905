//! A game as a `.game` script that stands alone.
//!
//! The script is a list of definitions: the game, and all that it reaches. Each is text with holes where it refers to
//! another. Names are chosen last, so that none hides another, and no hole can be filled with the wrong thing.

mod built;
mod rules;
mod values;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{self, Loader, Scope};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::{Context, Game};
use crate::runtime::ir::Global;
use crate::runtime::value::Function;
use selten_game::Symbol;

/// The text of a script that will stand at `path`.
pub fn of_game(cx: &Context, game: &Game, path: &Path) -> SourceResult<String> {
    let text = Script::new(cx, path)
        .ending_with(game)
        .and_then(|text| checked(cx, &text).map(|_| text));
    text.map_err(|mut error| {
        if !error.is_stop() {
            error.message = format!(
                "{} cannot be written as a script: {}",
                game.name(),
                error.message
            );
            error
                .notes
                .push("a finite game can be saved as `.nfg` or `.efg` instead".into());
        }
        error
    })
}

/// The definitions of a text that was written here, in which no name of the user's is known.
fn checked(cx: &Context, text: &str) -> SourceResult<Scope> {
    let source = cx.sources.add("the saved script", None, text.into());
    let mut scope = Scope::default();
    let mut loader = Loader::new(cx, Arc::default());
    check::check(&source, &mut scope, &mut loader)
        .map_err(|errors| Diagnostic::new(&errors[0].message))?;
    Ok(scope)
}

/// The position of a definition in [`Script::definitions`].
type Id = usize;

#[derive(Clone)]
enum Piece {
    Text(String),
    Name(Id),
}

/// Text with holes for the names of definitions.
#[derive(Clone, Default)]
struct Draft(Vec<Piece>);

impl Draft {
    fn text(&mut self, text: &str) -> &mut Draft {
        match self.0.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.0.push(Piece::Text(text.into())),
        }
        self
    }

    fn name(&mut self, id: Id) -> &mut Draft {
        self.0.push(Piece::Name(id));
        self
    }

    fn append(&mut self, other: Draft) -> &mut Draft {
        self.0.extend(other.0);
        self
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|piece| match piece {
            Piece::Text(text) => words(text),
            Piece::Name(_) => words(""),
        })
    }
}

/// Everything in a text that may be a name, in its comments and quotes too.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator)
        .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

fn is_separator(c: char) -> bool {
    match c {
        '_' | '\'' => false,
        '\0'..='\x7f' => !c.is_ascii_alphanumeric(),
        _ => c.is_whitespace() || "−×·÷≤≥≠→".contains(c),
    }
}

struct Definition {
    /// The name that it gets unless that would change the meaning of something.
    preferred: String,
    /// The user's text refers to it by that name, so no variable hides it in any of its holes.
    is_users_name: bool,
    draft: Draft,
}

struct Script<'a> {
    cx: &'a Context,
    path: &'a Path,
    definitions: Vec<Definition>,
    /// Each comes after those that it needs.
    order: Vec<Id>,
    globals: FxHashMap<*const Global, Id>,
    /// The values that have a definition. Each function is held, so that no other takes its address.
    functions: FxHashMap<*const Function, (Arc<Function>, Id)>,
    games: Vec<(Game, Id)>,
    /// Functions that others call from further up, and that are still to be written.
    later: Vec<(Arc<Global>, Id)>,
    /// The labels that stand without quotes, and those that the script's own definitions declare.
    labels: IndexSet<Symbol>,
    declared: FxHashSet<Symbol>,
}

impl<'a> Script<'a> {
    fn new(cx: &'a Context, path: &'a Path) -> Script<'a> {
        Script {
            cx,
            path,
            definitions: Vec::new(),
            order: Vec::new(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            games: Vec::new(),
            later: Vec::new(),
            labels: IndexSet::new(),
            declared: FxHashSet::default(),
        }
    }

    /// The whole text. The game comes last, so that it is the current one.
    fn ending_with(mut self, game: &Game) -> SourceResult<String> {
        // Draft the game and all that it reaches.
        let last = self.open(&rules::preferred_name(game), true);
        let draft = self.game(game, last)?;
        while let Some((global, id)) = self.later.pop() {
            self.write_global(&global, id)?;
        }
        self.close(last, draft);
        self.declare_labels();

        // Fill the holes.
        let names = self.names();
        let mut text = String::new();
        for &id in &self.order {
            for piece in &self.definitions[id].draft.0 {
                text.push_str(match piece {
                    Piece::Text(text) => text,
                    Piece::Name(id) => &names[*id],
                });
            }
            text.push('\n');
        }
        Ok(text)
    }

    /// Starts a definition, which others can name from now on.
    fn open(&mut self, preferred: &str, is_users_name: bool) -> Id {
        self.definitions.push(Definition {
            preferred: preferred.into(),
            is_users_name,
            draft: Draft::default(),
        });
        self.definitions.len() - 1
    }

    fn close(&mut self, id: Id, draft: Draft) {
        self.definitions[id].draft = draft;
        self.order.push(id);
    }

    /// A new `let` with this value.
    fn define(&mut self, preferred: &str, value: Draft) -> Id {
        let id = self.open(preferred, false);
        self.close(id, binding(id, value));
        id
    }

    /// Declares the labels that were declared by something that is not saved. It stands first, where no variable is.
    fn declare_labels(&mut self) {
        let mut missing = Vec::new();
        for label in &self.labels {
            let is_built_in = self.cx.catalogue.labels().any(|own| own == label.as_str());
            if !is_built_in && !self.declared.contains(label) {
                missing.push(label.as_str());
            }
        }
        if !missing.is_empty() {
            let mut list = Draft::default();
            list.text(&format!("{{{}}}", missing.join(", ")));
            self.define("labels_used", list);
            self.order.rotate_right(1);
        }
    }

    /// By definition. They are named from the last up, so that those nearest to the game keep their names.
    fn names(&self) -> Vec<String> {
        let own_words: Vec<FxHashSet<&str>> = self
            .definitions
            .iter()
            .map(|own| own.draft.words().collect())
            .collect();
        let all_words: FxHashSet<&str> = own_words.iter().flatten().copied().collect();
        let mut words_below: FxHashSet<&str> = FxHashSet::default();
        let mut taken = FxHashSet::default();
        let mut suffixes: FxHashMap<&str, usize> = FxHashMap::default();
        let mut names = vec![String::new(); self.definitions.len()];
        for &id in self.order.iter().rev() {
            let Definition {
                preferred,
                is_users_name,
                ..
            } = &self.definitions[id];
            let would_clash = match is_users_name {
                true => {
                    words_below.contains(preferred.as_str()) && self.means_something_else(preferred)
                }
                false => {
                    all_words.contains(preferred.as_str()) || self.means_something_else(preferred)
                }
            };
            let mut name = preferred.clone();

            // A name that cannot be had gets the next number that makes it a word of its own.
            if would_clash || taken.contains(&name) {
                let suffix = suffixes.entry(preferred).or_insert(1);
                while name == *preferred
                    || all_words.contains(name.as_str())
                    || taken.contains(&name)
                {
                    *suffix += 1;
                    name = format!("{preferred}_{suffix}");
                }
            }
            words_below.extend(&own_words[id]);
            taken.insert(name.clone());
            names[id] = name;
        }
        names
    }

    /// Whether this word may stand for a label, a built-in or a query, which a definition of that name would hide.
    fn means_something_else(&self, word: &str) -> bool {
        let symbol = Symbol::new(word);
        self.labels.contains(&symbol)
            || self.declared.contains(&symbol)
            || self.cx.catalogue.labels().any(|label| label == word)
            || self.cx.catalogue.overloads(word).next().is_some()
            || self.cx.catalogue.query(word).is_some()
    }
}

fn binding(id: Id, value: Draft) -> Draft {
    let mut draft = Draft::default();
    draft.text("let ").name(id).text(" = ").append(value);
    draft
}
