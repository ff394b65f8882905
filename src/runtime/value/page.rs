//! An answer as people read it: headings, sentences and tables. `report` aligns and prints it.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Heading(String),
    Line(String),
    /// One empty line, however many are asked for in a row.
    Gap,
    /// Indented, with aligned columns. The header may be empty.
    Table {
        header: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub blocks: Vec<Block>,
}

impl Page {
    /// A page that opens with its heading and an empty line.
    pub fn new(heading: impl Into<String>) -> Page {
        Page {
            blocks: vec![Block::Heading(heading.into()), Block::Gap],
        }
    }

    pub fn line(&mut self, text: impl Into<String>) -> &mut Page {
        self.blocks.push(Block::Line(text.into()));
        self
    }

    pub fn gap(&mut self) -> &mut Page {
        self.blocks.push(Block::Gap);
        self
    }

    pub fn table(
        &mut self,
        header: Vec<String>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> &mut Page {
        self.blocks.push(Block::Table {
            header,
            rows: rows.into_iter().collect(),
        });
        self
    }

    /// Says how to see the rest, if only `shown` of `total` things, such as `"equilibria"`, were printed.
    pub fn rest(&mut self, shown: usize, total: usize, things: &str) -> &mut Page {
        if shown < total {
            let more = format!("{} more {things}", total - shown);
            self.line(format!(
                "  … and {}: `--all` (`:all` in the REPL) prints them",
                more.trim_end()
            ));
        }
        self
    }

    pub fn append(&mut self, other: Page) -> &mut Page {
        self.blocks.extend(other.blocks);
        self
    }
}
