//! The answer to a query: named fields, and a page to print.

use super::{Page, Style, Value};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::Figure;
use crate::runtime::eval::Context;
use std::sync::{Arc, OnceLock};

type Compute = dyn Fn(&Context) -> SourceResult<Value> + Send + Sync;
type Print = dyn Fn(&Context, &Style) -> SourceResult<Page> + Send + Sync;
type Draw = dyn Fn(&Context, &Style) -> SourceResult<Figure> + Send + Sync;
type Contains = dyn Fn(&Context, &Value) -> SourceResult<bool> + Send + Sync;

/// Clones share what their fields have computed.
#[derive(Clone, Default)]
pub struct Record {
    fields: Vec<Field>,
    page: Option<Arc<Print>>,
    working: Option<Arc<Print>>,
    figure: Option<Arc<Draw>>,
    members: Option<Arc<Contains>>,
    /// The query as it was asked, without its options, and the name of its game.
    pub origin: Option<(String, String)>,
}

#[derive(Clone)]
struct Field {
    name: &'static str,
    content: Content,
    in_json: bool,
}

#[derive(Clone)]
enum Content {
    Ready(Value),
    Lazy(Arc<(OnceLock<Value>, Box<Compute>)>),
}

impl Record {
    pub fn new() -> Record {
        Record::default()
    }

    /// Adds a field, or replaces the one of that name.
    pub fn with(self, name: &'static str, value: impl Into<Value>) -> Record {
        self.set(Field {
            name,
            content: Content::Ready(value.into()),
            in_json: true,
        })
    }

    /// A field that is computed when it is first read, by the user or by `--json`.
    pub fn lazy(
        self,
        name: &'static str,
        compute: impl Fn(&Context) -> SourceResult<Value> + Send + Sync + 'static,
    ) -> Record {
        self.set(Field {
            name,
            content: Content::Lazy(Arc::new((OnceLock::new(), Box::new(compute)))),
            in_json: true,
        })
    }

    /// Leaves a field out of `--json`: it is so large that only naming it should compute it.
    pub fn on_request(mut self, name: &str) -> Record {
        if let Some(field) = self.fields.iter_mut().find(|field| field.name == name) {
            field.in_json = false;
        }
        self
    }

    /// How it prints. Without this, its fields are listed.
    pub fn printed(
        self,
        page: impl Fn(&Context, &Style) -> SourceResult<Page> + Send + Sync + 'static,
    ) -> Record {
        Record {
            page: Some(Arc::new(page)),
            ..self
        }
    }

    /// Adds to the end of its page.
    pub fn followed_by(self, write: impl Fn(&Style, &mut Page) + Send + Sync + 'static) -> Record {
        let Some(first) = self.page.clone() else {
            return self;
        };
        self.printed(move |cx, style| {
            let mut page = first(cx, style)?;
            write(style, page.gap());
            Ok(page)
        })
    }

    /// The working that `explain` prints before the answer, from the solver's own evidence.
    pub fn explained(
        self,
        page: impl Fn(&Context, &Style) -> SourceResult<Page> + Send + Sync + 'static,
    ) -> Record {
        Record {
            working: Some(Arc::new(page)),
            ..self
        }
    }

    /// What `draw` shows. That of `show` is the picture of the game.
    pub fn drawn(
        self,
        figure: impl Fn(&Context, &Style) -> SourceResult<Figure> + Send + Sync + 'static,
    ) -> Record {
        Record {
            figure: Some(Arc::new(figure)),
            ..self
        }
    }

    pub fn working(&self) -> Option<Arc<Print>> {
        self.working.clone()
    }

    pub fn figure(&self) -> Option<Arc<Draw>> {
        self.figure.clone()
    }

    /// Decides `PROFILE in RESULT`.
    pub fn with_members(
        self,
        test: impl Fn(&Context, &Value) -> SourceResult<bool> + Send + Sync + 'static,
    ) -> Record {
        Record {
            members: Some(Arc::new(test)),
            ..self
        }
    }

    fn set(mut self, field: Field) -> Record {
        match self
            .fields
            .iter_mut()
            .find(|known| known.name == field.name)
        {
            Some(known) => *known = field,
            None => self.fields.push(field),
        }
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    /// The fields that `--json` writes.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.fields
            .iter()
            .filter(|field| field.in_json)
            .map(|field| field.name)
    }

    pub fn all_names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.fields.iter().map(|field| field.name)
    }

    /// A field that needs no computing.
    pub fn ready(&self, name: &str) -> Option<&Value> {
        match &self.fields.iter().find(|field| field.name == name)?.content {
            Content::Ready(value) => Some(value),
            Content::Lazy(lazy) => lazy.0.get(),
        }
    }

    pub fn get(&self, cx: &Context, name: &str) -> SourceResult<Value> {
        let Some(field) = self.fields.iter().find(|field| field.name == name) else {
            let whose = self
                .origin
                .as_ref()
                .map_or("this result".into(), |(query, game)| {
                    format!("`{query}` of {game}")
                });
            return Err(Diagnostic::new(format!("{whose} has no field `{name}`"))
                .suggest(name, self.all_names()));
        };
        match &field.content {
            Content::Ready(value) => Ok(value.clone()),
            Content::Lazy(lazy) => match lazy.0.get() {
                Some(value) => Ok(value.clone()),
                None => (lazy.1)(cx).map(|value| lazy.0.get_or_init(|| value).clone()),
            },
        }
    }

    /// A field, which is not kept if it has to be computed.
    pub fn get_uncached(&self, cx: &Context, name: &str) -> SourceResult<Value> {
        match self
            .fields
            .iter()
            .find(|field| field.name == name)
            .map(|field| &field.content)
        {
            Some(Content::Lazy(lazy)) if lazy.0.get().is_none() => (lazy.1)(cx),
            _ => self.get(cx, name),
        }
    }

    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    pub fn page(&self, cx: &Context, style: &Style) -> Option<SourceResult<Page>> {
        self.page.as_ref().map(|page| page(cx, style))
    }

    pub fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        match &self.members {
            Some(test) => test(cx, profile),
            None => bail!("this result is not a set of equilibria, so nothing is `in` it"),
        }
    }
}
