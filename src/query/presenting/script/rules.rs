//! Games, definitions and functions, written as the user wrote them, with holes for all that they refer to.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Draft, Id, Script, binding, built, words};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::host::folder_of;
use crate::runtime::catalogue::{Arguments, Builtin};
use crate::runtime::eval::{self, Game};
use crate::runtime::ir::{ExprKind, Global, Mention, Origin, Referent};
use crate::runtime::rules::repeated::Repetition;
use crate::runtime::value::{Closure, Value};
use crate::source::Span;
use crate::syntax::is_plain_name;
use selten_game::repeated::Horizon;

/// What stands in place of a part of a text. An empty span is a place at which to insert.
struct Edit {
    span: Span,
    draft: Draft,
}

impl Edit {
    fn naming(span: Span, id: Id) -> Edit {
        let mut draft = Draft::default();
        draft.name(id);
        Edit { span, draft }
    }
}

/// The name that a game would like to have.
pub fn preferred_name(game: &Game) -> String {
    if game.base().is_some() {
        return "saved".into();
    }
    let name = game.name().split(['(', '.']).next().unwrap_or_default();
    let is_fit =
        game.origin().is_some() || (is_plain_name(name) && name.starts_with(char::is_uppercase));
    if is_fit { name.into() } else { "Saved".into() }
}

impl Script<'_> {
    /// The statement that defines a game as `id`.
    pub(super) fn game(&mut self, game: &Game, id: Id) -> SourceResult<Draft> {
        if let Some(repetition) = game.derived::<Repetition>() {
            return Ok(binding(id, self.repetition(game, repetition)?));
        }
        let (Some(origin), Some(name)) = (game.origin(), game.span()) else {
            return built::game(self, game, id);
        };

        // The arguments become the defaults. The other defaults stay as they are, since they may follow from those.
        let mut edits = vec![Edit::naming(name, id)];
        let arguments = game.parameters().zip(game.arguments());
        for (((parameter, _), argument), default) in arguments.zip(&origin.defaults) {
            let Some(argument) = argument else { continue };
            let draft = self
                .argument(parameter.clone(), argument)
                .map_err(|error| {
                    let error = error.note(format!("it is in the argument `{parameter}`"));
                    error.help(format!(
                        "make it the default of `{parameter}`, or give it with `--set`"
                    ))
                })?;
            edits.push(Edit {
                span: *default,
                draft,
            });
        }
        self.edited(origin, origin.span, edits, None)
    }

    fn repetition(
        &mut self,
        game: &Game,
        Repetition { base, rules }: &Repetition,
    ) -> SourceResult<Draft> {
        let mut draft = Draft::default();
        draft
            .text("repeated(")
            .append(self.expression(&base.clone().into())?);
        if let Horizon::Finite { rounds, .. } = &rules.horizon {
            draft.text(&format!(", rounds = {rounds}"));
        }
        if let Horizon::Discounted(discount) | Horizon::Finite { discount, .. } = &rules.horizon {
            if game.is_rounded() && !base.is_rounded() {
                draft.text(&format!(
                    ", discount = {}",
                    super::values::approximate(discount)
                ));
            } else if !discount.is_one() {
                draft.text(&format!(", discount = {discount}"));
            }
        }
        draft.text(")");
        Ok(draft)
    }

    /// The definition of a top-level name. One that is `later` is written after the text that mentions it.
    fn global(&mut self, global: &Arc<Global>, is_later: bool) -> SourceResult<Id> {
        if let Some(&id) = self.globals.get(&Arc::as_ptr(global)) {
            let put_off = self.later.iter().position(|(_, waiting)| *waiting == id);
            if let Some(position) = put_off.filter(|_| !is_later) {
                self.later.remove(position);
                self.write_global(global, id)?;
            }
            return Ok(id);
        }
        let id = self.open(global.name.as_str(), true);
        self.globals.insert(Arc::as_ptr(global), id);
        if is_later {
            self.later.push((global.clone(), id));
        } else {
            self.write_global(global, id)?;
        }
        Ok(id)
    }

    pub(super) fn write_global(&mut self, global: &Global, id: Id) -> SourceResult<()> {
        self.cx.tick()?;
        let draft = crate::stack::with_room(|| self.statement(global, id))?;
        self.close(id, draft);
        Ok(())
    }

    fn statement(&mut self, global: &Global, id: Id) -> SourceResult<Draft> {
        // A part of `let (a, b) = …` has no text of its own, and large data has let go of its text.
        let code = global
            .code()
            .filter(|code| !code.origin.text().starts_with('('));
        let Some(code) = code else {
            let value = eval::define(self.cx, global)?;
            return self
                .data(&value, id)
                .map_err(|error| error.note(format!("it is in `{}`", global.name)));
        };
        let origin = &code.origin;
        let name = match &code.value.kind {
            ExprKind::Game(definition) => definition.span,
            ExprKind::Strategy(definition) => definition.span,
            _ => return self.let_statement(global, origin, id),
        };
        self.edited(origin, origin.span, vec![Edit::naming(name, id)], None)
    }

    fn let_statement(&mut self, global: &Global, origin: &Origin, id: Id) -> SourceResult<Draft> {
        // What was read or solved is saved as it is, so that the script needs no other file and no time.
        let mut referents = origin.mentions.iter().map(|mention| &mention.referent);
        if referents.any(|referent| matches!(referent, Referent::File(..) | Referent::Query(_))) {
            let value = eval::define(self.cx, global)?;
            if value.is_literal() {
                return self.data(&value, id);
            }
        }
        self.named(origin, global.name.as_str(), id)
    }

    /// A `let` whose text starts with its name.
    fn named(&mut self, origin: &Origin, name: &str, id: Id) -> SourceResult<Draft> {
        let head = Span {
            end: origin.span.start + name.len() as u32,
            ..origin.span
        };
        let edits = vec![Edit::naming(head, id)];
        let text = self.edited(origin, origin.span, edits, Some(id))?;
        let mut draft = Draft::default();
        draft.text("let ").append(text);
        Ok(draft)
    }

    /// The statement that defines a function as `id`, with the values that it has captured.
    pub(super) fn closure(&mut self, closure: &Closure, id: Id) -> SourceResult<Draft> {
        let origin = &closure.code.origin;
        let name = function_name(origin);
        if let Some(name) = name
            && closure.captured.is_empty()
        {
            return self.named(origin, name, id);
        }
        let function = match name {
            Some(name) => self.without_name(origin, name)?,
            None => self.edited(origin, origin.span, Vec::new(), None)?,
        };
        if closure.captured.is_empty() {
            return Ok(binding(id, function));
        }

        // A function around it gives the captured names their values.
        let names: Vec<&str> = closure
            .code
            .captures
            .iter()
            .map(|name| name.as_str())
            .collect();
        let mut draft = Draft::default();
        draft
            .text(&format!("(({}) => ", names.join(", ")))
            .append(function)
            .text(")(");
        draft.append(self.expressions(&closure.captured)?).text(")");
        Ok(binding(id, draft))
    }

    /// `f(x) = body` as `(x) => (body)`.
    fn without_name(&mut self, origin: &Origin, name: &str) -> SourceResult<Draft> {
        if origin
            .mentions
            .iter()
            .any(|mention| matches!(mention.referent, Referent::Itself))
        {
            let error = Diagnostic::new(format!(
                "`{name}` calls itself, and reads a variable of the loop around it"
            ));
            return Err(error.at(origin.span));
        }
        let (head, _) = origin.text().split_once('=').unwrap_or_default();
        let body = Span {
            start: origin.span.start + head.len() as u32 + 1,
            ..origin.span
        };
        let mut draft = Draft::default();
        draft.text(head[name.len()..].trim()).text(" => (");
        draft
            .append(self.edited(origin, body, Vec::new(), None)?)
            .text(")");
        Ok(draft)
    }

    /// The part of a text at `span`, with these edits and with its mentions made holes. `own` is the function that it defines.
    fn edited(
        &mut self,
        origin: &Origin,
        span: Span,
        mut edits: Vec<Edit>,
        own: Option<Id>,
    ) -> SourceResult<Draft> {
        // What `--set` has replaced goes too, unless an argument has replaced it in turn.
        let mut replaced_words: FxHashSet<&str> = FxHashSet::default();
        for mention in &origin.mentions {
            if let Referent::Setting(setting) = &mention.referent {
                replaced_words.extend(
                    words(setting.text()).chain(words(origin.source.excerpt(mention.span))),
                );
                if !edits.iter().any(|edit| edit.span == mention.span) {
                    edits.push(Edit {
                        span: mention.span,
                        draft: self.setting(setting)?,
                    });
                }
            }
        }

        // A label may have been declared by a part that is replaced.
        let replaced: Vec<Span> = edits.iter().map(|edit| edit.span).collect();
        for default in &origin.defaults {
            if replaced.contains(default) {
                replaced_words.extend(words(origin.source.excerpt(*default)));
            }
        }
        for label in &origin.declared {
            if replaced_words.contains(label.as_str()) {
                self.note_label(label.clone());
            } else {
                self.declared.insert(label.clone());
            }
        }

        // What the rest of the text mentions is saved too.
        for mention in &origin.mentions {
            if !replaced.iter().any(|part| part.contains(mention.span)) {
                self.follow(mention, origin, own, &mut edits)
                    .at(mention.span)?;
            }
        }
        Ok(applied(origin, span, edits))
    }

    /// Writes what a mention refers to, and adds the edits that point it there.
    fn follow(
        &mut self,
        mention: &Mention,
        origin: &Origin,
        own: Option<Id>,
        edits: &mut Vec<Edit>,
    ) -> SourceResult<()> {
        let span = mention.span;
        let named = match &mention.referent {
            Referent::Global(global) => Some(self.global(global, false)?),
            Referent::Later(forward) => Some(self.global(&forward.global()?, true)?),
            Referent::Itself => own,
            Referent::File(builtin, Some(arguments)) => Some(self.file(builtin, arguments, span)?),
            Referent::File(_, None) => return self.require_same_folder(origin),
            Referent::Label(label) => {
                self.note_label(label.clone());
                None
            }
            Referent::Query(Some(candidates)) => {
                if let Some(game) = eval::current_game(self.cx, Some(candidates))? {
                    edits.extend(asking_of(span, self.expression(&game)?));
                }
                None
            }
            Referent::Query(None) | Referent::Setting(_) => None,
        };
        edits.extend(named.map(|id| Edit::naming(span, id)));
        Ok(())
    }

    /// After `--set`, a bare word is a label even if it names a query.
    fn setting(&mut self, setting: &Origin) -> SourceResult<Draft> {
        if let [
            Mention {
                span,
                referent: Referent::Label(label),
            },
        ] = &setting.mentions[..]
            && *span == setting.span
        {
            return self.expression(&label.into());
        }
        self.edited(setting, setting.span, Vec::new(), None)
    }

    /// A definition with what a call has read.
    fn file(
        &mut self,
        builtin: &Builtin,
        arguments: &[Option<Value>],
        span: Span,
    ) -> SourceResult<Id> {
        let content = (builtin.run)(
            self.cx,
            &Arguments {
                values: arguments,
                span: Some(span),
            },
        )?;
        let id = self.open("data", false);
        let draft = self.data(&content, id)?;
        self.close(id, draft);
        Ok(id)
    }

    /// A path that is computed cannot be followed now, so it must lead to the same file from the saved script.
    fn require_same_folder(&self, origin: &Origin) -> SourceResult<()> {
        let files = &self.cx.files;
        let folder = origin
            .source
            .path
            .as_deref()
            .map_or(Path::new("."), folder_of);
        if files.canonical(folder) == files.canonical(folder_of(self.path)) {
            return Ok(());
        }
        let error = Diagnostic::new(
            "this reads a file whose path is computed, and is relative to another folder",
        );
        Err(error.help(format!(
            "save it in {}, or load the file with a top-level `let`",
            folder.display()
        )))
    }
}

/// The `f` of a function that is written `f(x) = …`.
pub fn function_name(origin: &Origin) -> Option<&str> {
    let (head, _) = origin.text().split_once('(')?;
    Some(head.trim_end()).filter(|head| is_plain_name(head))
}

/// Turns `QUERY` into `(QUERY of GAME)`.
fn asking_of(query: Span, game: Draft) -> [Edit; 2] {
    let mut before = Edit {
        span: Span {
            end: query.start,
            ..query
        },
        draft: Draft::default(),
    };
    let mut after = Edit {
        span: Span {
            start: query.end,
            ..query
        },
        draft: Draft::default(),
    };
    before.draft.text("(");
    after.draft.text(" of ").append(game).text(")");
    [before, after]
}

fn applied(origin: &Origin, span: Span, mut edits: Vec<Edit>) -> Draft {
    edits.sort_by_key(|edit| edit.span);
    let mut draft = Draft::default();
    let mut rest = span;
    for edit in edits {
        // The checker may look at a name twice.
        if edit.span.start >= rest.start {
            let kept = Span {
                end: edit.span.start,
                ..rest
            };
            draft.text(origin.source.excerpt(kept)).append(edit.draft);
            rest.start = edit.span.end;
        }
    }
    draft.text(origin.source.excerpt(rest));
    draft
}
