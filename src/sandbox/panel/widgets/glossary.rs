//! The terms that are explained wherever they appear.

use std::ops::Range;

pub struct Term {
    pub title: &'static str,
    /// In lower case. Each may also be followed by an `s`.
    spellings: &'static [&'static str],
    pub meaning: &'static str,
}

const fn term(title: &'static str, spellings: &'static [&'static str], meaning: &'static str) -> Term {
    Term { title, spellings, meaning }
}

pub const GLOSSARY: &[Term] = &[
    term("h", &["h"], "The time by which the method advances at once: a step, or one substep if the step is cut up."),
    term(
        "ω",
        &["ω"],
        "Omega: how fast something vibrates, in radians a second. One vibration takes 2π/ω. \
         For a mass m on a spring of stiffness k, ω = √(k/m).",
    ),
    term(
        "hω",
        &["hω"],
        "How far a vibration gets in one step, in radians; 2π is a whole one. \
         Explicit methods fail once it is more than 2 or 3.",
    ),
    term(
        "hλ",
        &["hλ"],
        "A mode moves as exp(λt). The real part of λ is how fast it grows, or decays if negative, and the imaginary \
         part is how fast it vibrates. Times the step h, it is the one number that decides whether a method is stable.",
    ),
    term(
        "Mode",
        &["fastest mode", "mode"],
        "A pattern of motion with one frequency. All small motion is a sum of modes. In cloth the fastest is \
         neighbouring particles moving against each other: too small to see, but it limits an explicit step.",
    ),
    term(
        "Stable region",
        &["stable region"],
        "The values of hλ for which a method does not make a mode grow from step to step.",
    ),
    term(
        "Substep",
        &["substep"],
        "One of the equal parts that a step is cut into. More of them make h shorter, and the step dearer.",
    ),
    term(
        "Stiffness",
        &["stiffness", "stiff", "stiffer"],
        "Force for each unit of stretch. A system is called stiff when it can vibrate far faster than the motion \
         that you want to see.",
    ),
    term(
        "Explicit method",
        &["explicit method"],
        "It computes the next state directly from forces that are already known. Cheap, but stable only in short steps.",
    ),
    term(
        "Implicit method",
        &["implicit method"],
        "The next state is on both sides of its equation, so each step solves for it. Dearer, but stable in long steps.",
    ),
    term(
        "Order",
        &["order"],
        "How fast the error shrinks with the step. Once h is short, halving it divides the error by 2 at order 1, \
         by 4 at order 2, and by 16 at order 4.",
    ),
    term(
        "Phase portrait",
        &["phase portrait"],
        "Velocity plotted against position. With no damping the exact motion is a closed loop. \
         A spiral outwards is gaining energy, and one inwards is losing it.",
    ),
    term(
        "Phase drift",
        &["phase drift"],
        "Swinging at slightly the wrong frequency, and so getting ever further out of time with the exact motion.",
    ),
    term(
        "Numerical damping",
        &["numerical damping"],
        "Energy that the method itself removes, though no force in the model does. It is less in shorter steps.",
    ),
    term(
        "BDF2",
        &["bdf2"],
        "The backward differentiation formula of order 2: an implicit method that uses the last two states.",
    ),
    term(
        "CG",
        &["cg", "conjugate gradient"],
        "Conjugate gradients: solves an implicit step's linear system A x = b by improving a guess. \
         Each improvement, or iteration, multiplies by the matrix A once.",
    ),
    term(
        "Residual",
        &["residual"],
        "What a guess x leaves unsolved of A x = b: the size of b − A x, as a share of the size of b. 0 is exact.",
    ),
    term("Tolerance", &["tolerance"], "The residual at which a solve is taken to be good enough, and has converged."),
    term(
        "Preconditioner",
        &["preconditioner", "preconditioning", "precondition"],
        "A cheap, rough solve that turns the residual into a better direction to improve the guess in. \
         The better it is, the fewer iterations CG needs.",
    ),
    term(
        "Multigrid",
        &["multigrid"],
        "A preconditioner that also solves ever coarser copies of the cloth, so that a pull crosses all of it at once.",
    ),
    term(
        "Block Jacobi",
        &["block jacobi"],
        "A preconditioner that solves for each particle by itself, as if its neighbours stood still.",
    ),
    term(
        "Jacobian",
        &["jacobian"],
        "The matrix of how each force changes with each position (∂f/∂x), or with each velocity (∂f/∂v).",
    ),
    term(
        "Matrix",
        &["matrix"],
        "An implicit step solves A x = b, where A is the masses less multiples of the forces' Jacobians. It has a \
         3 × 3 block for each particle, and for each pair that a force joins. The rest is zero.",
    ),
    term("Assembly", &["assembly"], "Adding up every spring's force, and its Jacobian into the matrix."),
];

/// The first mention of each term in `text`, counted in characters.
pub fn mentions(text: &str) -> Vec<(Range<usize>, &'static Term)> {
    let text: Vec<char> = text.chars().map(|letter| letter.to_ascii_lowercase()).collect();
    let is_in_word = |place: usize| text.get(place).is_some_and(|letter| letter.is_alphanumeric());
    let end_of = |spelling: &str, start: usize| {
        let matches = (start..).zip(spelling.chars()).all(|(place, letter)| text.get(place) == Some(&letter));
        let end = matches.then(|| start + spelling.chars().count())?;
        Some(end + usize::from(text.get(end) == Some(&'s'))).filter(|&end| !is_in_word(end))
    };
    let mut found: Vec<(Range<usize>, &Term)> = Vec::new();
    for start in (0..text.len()).filter(|&start| start == 0 || !is_in_word(start - 1)) {
        let unseen = GLOSSARY.iter().filter(|term| found.iter().all(|(_, seen)| seen.title != term.title));
        let mut here = unseen.filter_map(|term| {
            Some((start..term.spellings.iter().find_map(|spelling| end_of(spelling, start))?, term))
        });
        let mention = here.next().filter(|_| found.last().is_none_or(|(last, _)| last.end <= start));
        found.extend(mention);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_are_found_once_each() {
        let found = mentions("Substeps at hω, ω: the model's fastest mode, a substep, reorder CG");
        let found: Vec<_> = found.into_iter().map(|(place, term)| (place, term.title)).collect();
        assert_eq!(found, [(0..8, "Substep"), (12..14, "hω"), (16..17, "ω"), (31..43, "Mode"), (64..66, "CG")]);
    }

    #[test]
    fn every_spelling_finds_its_own_term() {
        for term in GLOSSARY {
            for spelling in term.spellings {
                let found: Vec<_> = mentions(spelling).into_iter().map(|(_, term)| term.title).collect();
                assert_eq!(found, [term.title]);
            }
        }
    }
}
