//! The plots of one run.

use std::path::Path;

use super::chart::{self, Chart, Series};
use super::{Frame, Output, PendingFile, Thinned, WriteError};
use crate::methods::{EXACT_COLOUR, describe};
use crate::scene::{EXPLODING, Sample, Scene, Variant};

/// Plots of the table's columns.
pub struct RunPlots {
    file: PendingFile,
    title: String,
    copies: Vec<(Variant, Thinned<Sample>)>,
}

impl RunPlots {
    pub fn create(path: &Path, scene: &Scene) -> Result<Self, WriteError> {
        let copies = scene.copies().into_iter().map(|variant| (variant, Thinned::default())).collect();
        Ok(Self { file: PendingFile::create(path)?, title: scene.name.clone(), copies })
    }
}

impl Output for RunPlots {
    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        for ((_, kept), sample) in self.copies.iter_mut().zip(frame.samples) {
            sample.inspect(|&sample| kept.push(sample));
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        let each = |value: fn(&Sample) -> f64| -> Vec<Series> {
            let line = |(variant, samples): &(Variant, Thinned<Sample>)| {
                let colour = describe(variant.solver.settings.integrator).colour;
                let is_wild = samples.last().is_some_and(|last| last.report.max_stretch > EXPLODING);
                Series {
                    is_wild,
                    ..Series::line(variant.title(), colour, samples.iter().map(|sample| (sample.time, value(sample))))
                }
            };
            self.copies.iter().map(line).collect()
        };
        let end = |samples: &[Sample]| samples.last().map_or(0.0, |last| last.time);
        let longest = (self.copies.iter().map(|(_, samples)| &samples[..]))
            .max_by(|a, b| end(a).total_cmp(&end(b)).then(a.len().cmp(&b.len())));
        let extra = |label: &str, colour, value: fn(&Sample) -> f64| {
            Series::line(label, colour, longest.into_iter().flatten().map(|sample| (sample.time, value(sample))))
        };
        let with = |series: Vec<Series>, more: Vec<Series>| series.into_iter().chain(more).collect();
        let energy = each(|sample| sample.report.energy());
        let charts = if longest.and_then(|samples| samples.first()).is_some_and(|sample| sample.spring.is_some()) {
            fn part(sample: &Sample, which: usize) -> (f64, f64) {
                sample.spring.unwrap_or_default()[which]
            }
            vec![
                Chart::over_time(
                    "x (m)",
                    with(each(|s| part(s, 0).0), vec![extra("exact", EXACT_COLOUR, |s| part(s, 1).0)]),
                ),
                Chart::over_time(
                    "v (m/s)",
                    with(each(|s| part(s, 0).1), vec![extra("exact", EXACT_COLOUR, |s| part(s, 1).1)]),
                ),
                Chart::over_time("x − exact (m)", each(|s| part(s, 0).0 - part(s, 1).0)),
                Chart::over_time("energy (J)", energy),
            ]
        } else {
            let kinds = vec![
                extra("kinetic", [40, 40, 40], |sample| sample.report.kinetic),
                extra("potential", [140, 100, 60], |sample| sample.report.potential),
                extra("elastic", [150, 150, 150], |sample| sample.report.elastic),
            ];
            vec![
                Chart::over_time("energy (J)", with(energy, if self.copies.len() == 1 { kinds } else { Vec::new() })),
                Chart::over_time("CG iterations", each(|sample| sample.report.cg_iterations.into())),
                Chart::over_time("mean stretch (%)", each(|sample| f64::from(sample.report.mean_stretch) * 100.0)),
                Chart::over_time("max stretch (%)", each(|sample| f64::from(sample.report.max_stretch) * 100.0)),
                Chart::over_time("residual", each(|sample| sample.report.residual.into())),
            ]
        };
        chart::write(self.file, &self.title, &charts)
    }
}
