//! A scene as a LaTeX document of one TikZ picture, which compiles alone and can be pasted into a paper.

use super::latex_text::{GLYPH, GLYPH_DEFINITION, escaped};
use super::scene::{Anchor, Kind, Pen, Scene, Shape};

const OPENING: &str = r"\documentclass[tikz,border=10pt]{standalone}
\ifdefined\Umathchar
  \usepackage{fontspec} % \setmainfont chooses a font for other scripts than Latin and Greek
\else
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
\fi
\begin{document}
\begin{tikzpicture}[x=1pt, y=-1pt, line join=round, every node/.style={inner sep=0pt, text height=1.5ex, text depth=0.25ex}]
";

pub fn write(scene: &Scene) -> String {
    let shapes: String = scene
        .shapes()
        .map(|shape| format!("  {}\n", command(shape)))
        .collect();
    let definitions = if shapes.contains(GLYPH) {
        GLYPH_DEFINITION
    } else {
        ""
    };
    format!("{OPENING}{definitions}{shapes}\\end{{tikzpicture}}\n\\end{{document}}\n")
}

fn command(Shape { points, kind }: &Shape) -> String {
    let path = points
        .iter()
        .map(|(x, y)| format!("({x:.1},{y:.1})"))
        .collect::<Vec<_>>()
        .join(" -- ");
    match kind {
        Kind::Line(pen) => format!("\\path[{}] {path};", stroke(pen)),
        Kind::Area { fill, outline } => {
            format!(
                "\\path[fill={}{}] {path} -- cycle;",
                colour(*fill),
                outline
                    .map(|pen| format!(", {}", stroke(&pen)))
                    .unwrap_or_default()
            )
        }
        Kind::Dot { radius, fill } => {
            format!(
                "\\path[fill={}, {}] {path} circle[radius={radius}pt];",
                colour(*fill),
                stroke(&Pen::PLAIN)
            )
        }
        Kind::Text {
            text,
            anchor,
            is_bold,
        } => {
            let anchor = match anchor {
                Anchor::Start => "west",
                Anchor::Middle => "center",
                Anchor::End => "east",
            };
            let text = escaped(text);
            format!(
                "\\node[anchor={anchor}{}] at {path} {{{text}}};",
                if *is_bold {
                    ", font=\\bfseries\\boldmath"
                } else {
                    ""
                }
            )
        }
    }
}

fn colour(grey: f64) -> String {
    format!("black!{:.0}", 100.0 * (1.0 - grey))
}

fn stroke(pen: &Pen) -> String {
    let dashes: Vec<_> = pen
        .dashes
        .chunks(2)
        .map(|dash| format!("on {}pt off {}pt", dash[0], dash[1]))
        .collect();
    let dashes = if dashes.is_empty() {
        String::new()
    } else {
        format!(", dash pattern={}", dashes.join(" "))
    };
    format!(
        "draw={}, line width={}pt{dashes}",
        colour(pen.grey),
        pen.width
    )
}
