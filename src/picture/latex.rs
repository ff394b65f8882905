//! A scene as a LaTeX document of one TikZ picture, which compiles alone and can be pasted into a paper.

use super::scene::{Anchor, Kind, Pen, Scene, Shape};

pub fn write(scene: &Scene) -> String {
    let shapes: String = scene.shapes().map(|shape| format!("  {}\n", command(shape))).collect();
    format!(
        "\\documentclass[tikz,border=10pt]{{standalone}}\n\\usepackage[T1]{{fontenc}}\n\\usepackage{{lmodern}}\n\\begin{{document}}\n\
         \\begin{{tikzpicture}}[x=1pt, y=-1pt, line join=round, every node/.style={{inner sep=0pt, text height=1.5ex, text depth=0.25ex}}]\n\
         {shapes}\\end{{tikzpicture}}\n\\end{{document}}\n"
    )
}

fn command(Shape { points, kind }: &Shape) -> String {
    let path = points.iter().map(|(x, y)| format!("({x:.1},{y:.1})")).collect::<Vec<_>>().join(" -- ");
    match kind {
        Kind::Line(pen) => format!("\\path[{}] {path};", stroke(pen)),
        Kind::Area { fill, outline } => {
            format!(
                "\\path[fill={}{}] {path} -- cycle;",
                colour(*fill),
                outline.map(|pen| format!(", {}", stroke(&pen))).unwrap_or_default()
            )
        }
        Kind::Dot { radius, fill } => {
            format!("\\path[fill={}, {}] {path} circle[radius={radius}pt];", colour(*fill), stroke(&Pen::PLAIN))
        }
        Kind::Text { text, anchor, is_bold } => {
            let anchor = match anchor {
                Anchor::Start => "west",
                Anchor::Middle => "center",
                Anchor::End => "east",
            };
            let text: String = text.chars().map(escaped).collect();
            format!("\\node[anchor={anchor}{}] at {path} {{{text}}};", if *is_bold { ", font=\\bfseries" } else { "" })
        }
    }
}

fn colour(grey: f64) -> String {
    format!("black!{:.0}", 100.0 * (1.0 - grey))
}

fn stroke(pen: &Pen) -> String {
    let dashes: Vec<_> = pen.dashes.chunks(2).map(|dash| format!("on {}pt off {}pt", dash[0], dash[1])).collect();
    let dashes = if dashes.is_empty() { String::new() } else { format!(", dash pattern={}", dashes.join(" ")) };
    format!("draw={}, line width={}pt{dashes}", colour(pen.grey), pen.width)
}

/// The characters that pdfLaTeX has only in mathematics, and their commands.
const SYMBOLS: &str = "≈approx ≤leq ≥geq ≠neq ×times ·cdot →to ∞infty √surd ∈in αalpha βbeta γgamma δdelta εvarepsilon \
ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta \
ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega";

fn escaped(character: char) -> String {
    match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '"' => "\\textquotedbl{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '−' => "$-$".into(),
        '′' => "$'$".into(),
        // Two of these in a row would join into another sign.
        '-' | '<' | '>' | '\'' | ',' => format!("{character}{{}}"),
        _ if character.is_control() => " ".into(),
        _ if character.is_ascii() => character.into(),
        _ => SYMBOLS
            .split(' ')
            .find_map(|symbol| symbol.strip_prefix(character))
            .map_or(character.into(), |name| format!("${{\\{name}}}$")),
    }
}
