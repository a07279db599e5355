//! CSV.

use std::path::Path;

use super::{Frame, Output, PendingFile, WriteError};
use crate::scene::{Sample, Scene};

const CLOTH_COLUMNS: [&str; 11] = [
    "time",
    "kinetic",
    "potential",
    "elastic",
    "energy",
    "mean_stretch",
    "max_stretch",
    "cg_iterations",
    "residual",
    "contacts",
    "outcome",
];
const SPRING_COLUMNS: [&str; 7] = ["time", "x", "v", "x_exact", "v_exact", "energy", "outcome"];

/// Writes one row, quoting cells as needed.
pub fn write_row(file: &mut PendingFile, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<(), WriteError> {
    file.write(|out| {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        writer.write_record(cells)?;
        out.write_all(&writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
    })
}

/// The shortest text that reads back as the same number.
pub fn number(value: impl Into<f64> + std::fmt::Debug) -> String {
    format!("{value:?}")
}

/// User's text, kept from being run as a formula by a spreadsheet.
fn text(label: &str) -> String {
    let is_formula = label.trim_start().starts_with(['=', '+', '-', '@']) || label.starts_with(['\t', '\r']);
    if is_formula { format!("'{label}") } else { label.into() }
}

/// A row for each step; with variants, one for each of them, named in a column after the outcome.
pub struct StepTable {
    file: PendingFile,
    labels: Vec<String>,
}

impl StepTable {
    pub fn create(path: &Path, scene: &Scene) -> Result<Self, WriteError> {
        let mut file = PendingFile::create(path)?;
        let columns = if scene.spring.is_some() { &SPRING_COLUMNS[..] } else { &CLOTH_COLUMNS };
        write_row(
            &mut file,
            columns
                .iter()
                .chain(scene.variants.first().map(|_| &"variant"))
                .chain(["parts", "crossings"].iter().filter(|_| scene.spring.is_none())),
        )?;
        Ok(Self {
            file,
            labels: scene.copies().iter().take(scene.variants.len()).map(|variant| text(variant.title())).collect(),
        })
    }
}

impl Output for StepTable {
    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        for (copy, sample) in frame.samples.iter().enumerate() {
            let Some(Sample { time, report, spring, .. }) = *sample else { continue };
            let mut cells = vec![number(time)];
            if let Some([(x, v), (x_exact, v_exact)]) = spring {
                cells.extend([number(x as f32), number(v as f32)]);
                cells.extend([x_exact, v_exact, report.energy()].map(number));
            } else {
                cells.extend([report.kinetic, report.potential, report.elastic, report.energy()].map(number));
                cells.extend([report.mean_stretch, report.max_stretch].map(number));
                cells.extend([number(report.cg_iterations), number(report.residual), number(report.contacts)]);
            }
            cells.push(report.outcome.to_string());
            cells.extend(self.labels.get(copy).cloned());
            cells.extend([report.parts, report.crossings].into_iter().filter(|_| spring.is_none()).map(number));
            write_row(&mut self.file, cells)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        self.file.commit()
    }
}
