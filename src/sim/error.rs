//! What the simulation refuses, and why.

/// Why a cloth could not be built or stepped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClothError {
    /// A number is outside the range that has a meaning.
    #[error("`{name}` is {value}, but must be {allowed}")]
    #[non_exhaustive]
    OutOfRange {
        /// The field or argument.
        name: &'static str,
        /// What it was, as text.
        value: String,
        /// The range, in words.
        allowed: String,
    },
    /// More particles than [`MAX_PARTICLES`](super::MAX_PARTICLES).
    #[error("{0} particles is over the limit of {max}", max = super::MAX_PARTICLES)]
    TooManyParticles(u64),
    /// A vertex is not finite, or is too far away for f32 to resolve cloth.
    #[error("vertex {0} is not a finite position within 1,000 km of the origin")]
    BadVertex(usize),
    /// An index names a vertex or particle that does not exist.
    #[error("index {index} is out of range: there are {count} vertices, numbered from 0")]
    #[non_exhaustive]
    NoSuchVertex {
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// An obstacle or a pin is on a body that does not exist.
    #[error("there is no body {index}: there are {count}, numbered from 0")]
    #[non_exhaustive]
    NoSuchBody {
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// Nothing is left to simulate.
    #[error("the mesh has no face with any area")]
    NoFaces,
    /// The triangles of an engine's mesh cannot be read, for this reason.
    #[error("the mesh {0}")]
    UnreadableMesh(&'static str),
    /// A cloth that is simulated through another surface has a strength, or has met a blade.
    #[error("it has a proxy or is solidified, so it is never torn or cut")]
    CannotTear,
    /// A pressure was given to cloth that has no closed part.
    #[error("it is to hold air, but is not closed: some of its edges have one face, or more than two")]
    NotClosed,
    /// A mesh was given positions for another number of vertices than it has.
    #[error("{given} positions were given for a mesh of {count} vertices")]
    #[non_exhaustive]
    WrongVertexCount {
        /// How many positions were given.
        given: usize,
        /// How many vertices there are.
        count: usize,
    },
    /// A slice of positions or velocities has the wrong length.
    #[error("{given} positions or velocities were given for {particles} particles")]
    #[non_exhaustive]
    WrongLength {
        /// The slice's length.
        given: usize,
        /// The model's particle count.
        particles: usize,
    },
}

/// Refuses NaN too.
pub(crate) fn check_range(name: &'static str, value: f32, low: f32, high: f32) -> Result<(), ClothError> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    let short = |number: f32| {
        let plain = number == 0.0 || (1e-3..1e6).contains(&number.abs());
        if plain { format!("{number}") } else { format!("{number:e}") }
    };
    Err(ClothError::OutOfRange {
        name,
        value: short(value),
        allowed: if high.is_finite() {
            format!("from {} to {}", short(low), short(high))
        } else {
            format!("at least {}", short(low))
        },
    })
}
