//! Any text as LaTeX that stays text, and that pdfLaTeX compiles with no package but its fonts.
//!
//! Greek letters and mathematical signs come from the fonts of mathematics, which every installation has.

use unicode_normalization::UnicodeNormalization;

/// The command for a character that pdfLaTeX may not have. It takes the character and its code.
pub const GLYPH: &str = r"\seltenglyph";

/// It stands inside the picture, so that it is pasted with it. LaTeX names the meaning of a character `u8:` and its bytes.
pub const GLYPH_DEFINITION: &str = r"  % A character that this document cannot show is replaced by its code.
  \def\seltenglyph#1#2{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else
    \PackageWarning{selten}{U+#2 needs XeLaTeX or LuaLaTeX}{\tiny[U+#2]}\fi\fi}
";

/// Each is a character, and then how mathematics writes it.
const GREEK: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu ν\nu
ξ\xi οo π\pi ρ\rho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega ϵ\epsilon ϑ\vartheta ϕ\phi ϖ\varpi
ϱ\varrho ϰ\kappa ϐ\beta Α\mathrm{A} Β\mathrm{B} Γ\Gamma Δ\Delta Ε\mathrm{E} Ζ\mathrm{Z} Η\mathrm{H} Θ\Theta Ι\mathrm{I}
Κ\mathrm{K} Λ\Lambda Μ\mathrm{M} Ν\mathrm{N} Ξ\Xi Ο\mathrm{O} Π\Pi Ρ\mathrm{P} Σ\Sigma Τ\mathrm{T} Υ\Upsilon Φ\Phi
Χ\mathrm{X} Ψ\Psi Ω\Omega";

const SIGNS: &str = r"−- ′' ″'' ≈\approx ≤\leq ≥\geq ⩽\leq ⩾\geq ≠\neq ≡\equiv ∼\sim ≃\simeq ≅\cong ∝\propto ≪\ll ≫\gg
≺\prec ≻\succ ⪯\preceq ⪰\succeq ≼\preceq ≽\succeq ×\times ·\cdot ⋅\cdot ∙\bullet ∘\circ ∗\ast ⋆\star ★\star ∓\mp ⊕\oplus
⊖\ominus ⊗\otimes ∞\infty √\surd ∂\partial ∇\nabla ∆\Delta ∑\Sigma ∏\Pi ∫\smallint ∈\in ∉\notin ∋\ni ∅\emptyset ⊂\subset
⊃\supset ⊆\subseteq ⊇\supseteq ∪\cup ∩\cap ∖\setminus ∧\wedge ∨\vee ∀\forall ∃\exists ⊤\top ⊥\bot ⊢\vdash ∣\mid ∥\parallel
→\to ←\leftarrow ↑\uparrow ↓\downarrow ↔\leftrightarrow ↕\updownarrow ↗\nearrow ↘\searrow ↙\swarrow ↖\nwarrow
⇒\Rightarrow ⇐\Leftarrow ⇑\Uparrow ⇓\Downarrow ⇔\Leftrightarrow ↦\mapsto ⟨\langle ⟩\rangle ⌊\lfloor ⌋\rfloor ⌈\lceil
⌉\rceil ⋯\cdots ℓ\ell ℵ\aleph ℝ\mathbf{R} ℕ\mathbf{N} ℤ\mathbf{Z} ℚ\mathbf{Q} ♠\spadesuit ♣\clubsuit ♥\heartsuit
♡\heartsuit ♦\diamondsuit ♢\diamondsuit △\triangle ▽\bigtriangledown ○\bigcirc ●\bullet ◇\diamond ✓\surd ✔\surd ✗\times
✘\times ♭\flat ♮\natural ♯\sharp ħ\hbar";

/// Each combining accent, with its command in text and in mathematics.
const ACCENTS: [(char, &str, &str); 10] = [
    ('\u{300}', r"\`", r"\grave"),
    ('\u{301}', r"\'", r"\acute"),
    ('\u{302}', r"\^", r"\hat"),
    ('\u{303}', r"\~", r"\tilde"),
    ('\u{304}', r"\=", r"\bar"),
    ('\u{306}', r"\u", r"\breve"),
    ('\u{307}', r"\.", r"\dot"),
    ('\u{308}', "\\\"", r"\ddot"),
    ('\u{30c}', r"\v", r"\check"),
    ('\u{342}', r"\~", r"\tilde"),
];

/// The letters of Latin Extended-A that the T1 encoding lacks.
const NOT_IN_T1: &str = "ĦħĸĿŀŉŦŧſ";

pub fn escaped(text: &str) -> String {
    let mut latex = String::new();
    let mut characters = text.nfc().peekable();
    while let Some(character) = characters.next() {
        let mut accents = Vec::new();
        while let Some(mark) = characters.next_if(|&next| accent(next).is_some()) {
            accents.push(mark);
        }
        latex += &with_accents(character, &accents);
    }
    latex
}

fn with_accents(character: char, marks: &[char]) -> String {
    // An accented letter that the fonts lack is built from its parts.
    let mut base = character;
    let mut marks = marks.to_vec();
    let parts: Vec<char> = character.nfd().collect();
    let is_buildable = parts[0].is_ascii_alphabetic() || in_table(GREEK, parts[0]).is_some();
    if !is_in_text_font(character)
        && is_buildable
        && parts[1..].iter().all(|&part| accent(part).is_some())
    {
        base = parts[0];
        marks.splice(..0, parts[1..].iter().copied());
    }

    let accents = marks.into_iter().filter_map(accent);
    match in_table(GREEK, base).or_else(|| in_table(SIGNS, base)) {
        Some(sign) => {
            format!(
                "${{{}}}$",
                accents.fold(sign.into(), |inner, (_, accent)| format!(
                    "{accent}{{{inner}}}"
                ))
            )
        }
        None => accents.fold(in_text(base), |inner, (accent, _)| {
            format!("{accent}{{{inner}}}")
        }),
    }
}

fn in_text(character: char) -> String {
    match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '"' => "\\textquotedbl{}".into(),
        '`' => "\\textasciigrave{}".into(),
        // Two of these in a row would join into another sign.
        '-' | '<' | '>' | '\'' | ',' => format!("{character}{{}}"),
        '\u{200b}'..='\u{200f}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}' => String::new(),
        _ if character.is_control() || character.is_whitespace() => " ".into(),
        _ if is_in_text_font(character) => character.into(),
        '⁰'..='ⁿ' | 'ʰ'..='ʸ' | 'ᴬ'..='ᵡ' => {
            format!("\\textsuperscript{{{}}}", in_plain_form(character))
        }
        '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ' => {
            format!("\\textsubscript{{{}}}", in_plain_form(character))
        }
        _ => in_plain_form(character),
    }
}

/// `⅓` as `1/3`, and `𝑥` as `x`. A character that has no such form is left to [`GLYPH`].
fn in_plain_form(character: char) -> String {
    let plain: String = character
        .nfkc()
        .map(|part| if part == '⁄' { '/' } else { part })
        .collect();
    if plain.contains(character) {
        return format!("{GLYPH}{{{character}}}{{{:04X}}}", u32::from(character));
    }
    escaped(&plain)
}

fn is_in_text_font(character: char) -> bool {
    (character <= 'ž' && !NOT_IN_T1.contains(character)) || "–—‘’‚“”„†‡•…‰€™".contains(character)
}

fn in_table(table: &'static str, character: char) -> Option<&'static str> {
    if character.is_ascii() {
        return None;
    }
    table
        .split_ascii_whitespace()
        .find_map(|entry| entry.strip_prefix(character))
}

fn accent(mark: char) -> Option<(&'static str, &'static str)> {
    ACCENTS
        .iter()
        .find(|(known, ..)| *known == mark)
        .map(|&(_, in_text, in_mathematics)| (in_text, in_mathematics))
}
