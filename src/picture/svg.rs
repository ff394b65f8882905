//! A scene as SVG.

use super::scene::{Anchor, FONT_SIZE, Kind, Pen, Scene, Shape};

const MARGIN: f64 = 10.0;

pub fn write(scene: &Scene, title: &str) -> String {
    let bounds = scene.bounds();
    let left = bounds.left - MARGIN;
    let top = bounds.top - MARGIN;
    let width = bounds.right - left + MARGIN;
    let height = bounds.bottom - top + MARGIN;
    let shapes: String = scene.shapes().map(|shape| element(shape) + "\n").collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}pt\" height=\"{height:.0}pt\" \
         viewBox=\"{left:.1} {top:.1} {width:.1} {height:.1}\" font-family=\"Helvetica, Arial, sans-serif\" \
         font-size=\"{FONT_SIZE}\" stroke-linejoin=\"round\">\n<title>{}</title>\n\
         <rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"#ffffff\"/>\n{shapes}</svg>\n",
        escaped(title)
    )
}

fn element(Shape { points, kind }: &Shape) -> String {
    let path = || {
        points
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (x, y) = points.first().copied().unwrap_or_default();
    match kind {
        Kind::Line(pen) => format!(
            "<polyline points=\"{}\" fill=\"none\"{}/>",
            path(),
            stroke(pen)
        ),
        Kind::Area { fill, outline } => {
            format!(
                "<polygon points=\"{}\" fill=\"{}\"{}/>",
                path(),
                colour(*fill),
                outline.as_ref().map(stroke).unwrap_or_default()
            )
        }
        Kind::Dot { radius, fill } => format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{}\"{}/>",
            colour(*fill),
            stroke(&Pen::PLAIN)
        ),
        Kind::Text {
            text,
            anchor,
            is_bold,
        } => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let weight = if *is_bold {
                " font-weight=\"bold\""
            } else {
                ""
            };
            format!(
                "<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\"{weight}>{}</text>",
                y + 0.35 * FONT_SIZE,
                escaped(text)
            )
        }
    }
}

fn colour(grey: f64) -> String {
    format!("#{0:02x}{0:02x}{0:02x}", (grey * 255.0).round() as u8)
}

fn stroke(pen: &Pen) -> String {
    let dashes = pen
        .dashes
        .iter()
        .map(f64::to_string)
        .collect::<Vec<_>>()
        .join(" ");
    let dashes = if dashes.is_empty() {
        dashes
    } else {
        format!(" stroke-dasharray=\"{dashes}\"")
    };
    format!(
        " stroke=\"{}\" stroke-width=\"{}\"{dashes}",
        colour(pen.grey),
        pen.width
    )
}

/// XML has no way to write most control characters, so they become spaces.
fn escaped(text: &str) -> String {
    let text = text.replace(
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
