//! What may come next in a text that is being typed. Nothing is run.

use super::Session;
use super::highlighting::is_in_word;
use super::vocabulary::keywords;
use crate::check::Type;
use crate::runtime::catalogue::{Query, QueryOption, Subject, Takes};
use crate::syntax;

impl Session {
    /// Where the last word of `typed` starts, and all that it may become, in order: queries, their words, options and
    /// fields, built-ins, and the session's own names.
    pub fn complete(&self, typed: &str) -> (usize, Vec<String>) {
        let before = typed.trim_end_matches(is_in_word);
        let word = &typed[before.len()..];
        let mut candidates = self.candidates(before);
        candidates.retain(|candidate| candidate.starts_with(word));
        candidates.sort_unstable();
        candidates.dedup();
        (before.len(), candidates)
    }

    /// All that may follow `before`.
    fn candidates(&self, before: &str) -> Vec<String> {
        // One dot reads a field, and two make a range.
        if let Some(base) = before.strip_suffix('.')
            && !base.ends_with('.')
        {
            return self.fields(last_part(base, |character| {
                is_in_word(character) || character == '.'
            }));
        }

        // In `explain equilibria`, the words are those of the inner query.
        let phrase = last_part(before, |character| !matches!(character, '\n' | ';' | ','));
        let words: Vec<&str> = phrase.split_whitespace().collect();
        let catalogue = self.context.catalogue;
        let queries: Vec<&'static Query> = words
            .iter()
            .filter_map(|word| catalogue.query(word))
            .collect();
        let inner = queries.iter().find(|query| !is_about_query(query));
        let (Some(&query), Some(last)) = (inner.or(queries.first()), words.last()) else {
            let mut names = self.names();
            names.extend(keywords().map(String::from));
            return names;
        };

        let options: Vec<&QueryOption> = queries
            .iter()
            .flat_map(|query| catalogue.options(query))
            .collect();
        if let Some(option) = last.strip_suffix('=') {
            return self.option_values(query, &options, option);
        }
        let ends_operand = last.ends_with(|end| is_in_word(end) || ")]}\"".contains(end));
        if before.ends_with(' ') && ends_operand && *last != "of" {
            return self.query_parts(query, &options);
        }
        self.names()
    }

    /// The words and options that may follow a query.
    fn query_parts(&self, query: &'static Query, options: &[&QueryOption]) -> Vec<String> {
        let catalogue = self.context.catalogue;
        let mut parts = vec!["of".to_string()];
        parts.extend(catalogue.words(query).map(|word| word.name.into()));
        parts.extend(options.iter().map(|option| format!("{}=", option.name)));
        if is_about_query(query) {
            parts.extend(catalogue.queries().map(|inner| inner.name.into()));
        }
        if !catalogue.methods(query).is_empty() {
            parts.push("method=".into());
        }
        parts
    }

    fn option_values(
        &self,
        query: &'static Query,
        options: &[&QueryOption],
        name: &str,
    ) -> Vec<String> {
        let option = options.iter().find(|option| option.name == name);
        let words = match option.map(|option| option.takes) {
            Some(Takes::Words(words)) => words.to_vec(),
            None if name == "method" => self.context.catalogue.methods(query),
            _ => return self.names(),
        };
        words.into_iter().map(String::from).collect()
    }

    /// All that may start an expression.
    fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.scope.labels().map(|label| label.to_string()).collect();
        names.extend(
            self.scope
                .globals()
                .map(|(global, ..)| global.name.to_string()),
        );
        names.retain(|name| syntax::is_plain_name(name));

        let catalogue = self.context.catalogue;
        names.extend(catalogue.queries().map(|query| query.name.into()));
        names.extend(catalogue.builtins().map(|builtin| builtin.name.into()));
        names.extend(catalogue.labels().map(String::from));
        names
    }

    /// The fields of an expression, which the checker knows.
    fn fields(&self, base: &str) -> Vec<String> {
        let mut session = self.clone();
        let script = session.script("", format!("let completing' = {base}"));
        if session.compile(&script).is_err() {
            return Vec::new();
        }
        match session.scope.globals().last() {
            Some((_, Type::Record(fields), _)) => {
                fields.iter().map(|field| field.name.into()).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn is_about_query(query: &Query) -> bool {
    matches!(query.subject, Subject::Query { .. })
}

/// The end of a text, back to an open bracket or to a character outside brackets that does not belong to it.
fn last_part(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    let mut depth = 0;
    for (position, character) in text.char_indices().rev() {
        let opens = matches!(character, '(' | '[' | '{');
        if matches!(character, ')' | ']' | '}') {
            depth += 1;
        } else if depth == 0 && (opens || !belongs(character)) {
            return &text[position + character.len_utf8()..];
        } else if opens {
            depth -= 1;
        }
    }
    text
}
