//! `drape compare`

use std::path::PathBuf;

use super::comparison::{Trial, Truth, fitted_order, reference_solver};
use super::tally::Tally;
use super::{Failure, SceneArguments, all_written, interrupt, print, progress_bar};
use crate::export::chart::{self, Chart, Series};
use crate::export::table::{number, write_row};
use crate::export::{Format, PendingFile, WriteError, check_targets};
use crate::methods::{EXACT_COLOUR, describe};
use crate::scene::{InputError, MAX_RATE, Sample, Scene, SolverChoice, integrator_named};
use crate::sim::{Integrator, SolverSettings};
use crate::units::{brief, duration, figure, percent};

/// A run that ends with this many times its starting energy does not set a chart's axes.
const WILD_ENERGY: f64 = 20.0;
/// Below this share of its amplitude, the spring's error is the rounding of f32 and not the method's.
const ROUNDING_FLOOR: f64 = 2e-6;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub(super) scene: SceneArguments,
    /// The methods to run [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = integrator_named, conflicts_with = "integrator")]
    integrators: Vec<Integrator>,
    /// Steps a second to run each at; several give error against step size and cost, and the fitted order
    #[arg(long, value_name = "R,S,...", value_delimiter = ',')]
    rates: Vec<f64>,
    /// Write the plots as .svg, or the table as .csv
    #[arg(short, long, value_name = "FILE")]
    out: Vec<PathBuf>,
}

/// One method at every rate, coarsest first.
struct Entry {
    method: Integrator,
    trials: Vec<Trial>,
    order: Option<f64>,
}

pub fn compare(options: &Options) -> Result<(), Failure> {
    let scene = options.scene.load()?;
    let methods = match (&options.integrators[..], &options.scene.changes.integrator) {
        ([], None) => &Integrator::ALL[..],
        ([], Some(_)) => &[scene.solver.settings.integrator],
        (listed, _) => listed,
    };
    let mut rates = if options.rates.is_empty() { vec![scene.solver.rate] } else { options.rates.clone() };
    if let Some(rate) = rates.iter().find(|rate| !(1.0..=MAX_RATE).contains(*rate)) {
        return Err(
            InputError::new("--rates", format!("{rate} is out of range: it must be from 1 to {MAX_RATE}")).into()
        );
    }
    rates.sort_by(f64::total_cmp);
    rates.dedup();
    check_targets(&options.out, &scene)?;
    let formats =
        options.out.iter().map(|path| Format::of(path, &[Format::Csv, Format::Svg])).collect::<Result<Vec<_>, _>>()?;

    let span = [rates[0], rates[rates.len() - 1]];
    let reference_rate = if scene.spring.is_some() { 0.0 } else { reference_solver(span[1]).rate };
    let bar =
        progress_bar((scene.seconds * (reference_rate + methods.len() as f64 * rates.iter().sum::<f64>())) as u64);
    interrupt::watch(&bar);
    let files = options.out.iter().map(|path| PendingFile::create(path)).collect::<Result<Vec<_>, _>>()?;
    let nothing_done = || Failure::Interrupted("no method had finished, so nothing was written".into());
    bar.set_message("reference");
    let truth = Truth::find(&scene, span, &bar).ok_or_else(nothing_done)?;
    let run_method = |&method: &Integrator| {
        bar.set_message(method.to_string());
        let settings = SolverSettings { integrator: method, max_splits: 0, ..scene.solver.settings };
        let trials: Vec<Trial> =
            rates.iter().map_while(|&rate| truth.judge(&scene, SolverChoice { settings, rate }, &bar)).collect();
        (!trials.is_empty()).then(|| Entry { method, order: order(&trials), trials })
    };
    let entries: Vec<Entry> = methods.iter().map_while(run_method).collect();
    drop(bar);
    if entries.is_empty() {
        return Err(nothing_done());
    }

    let written = formats.into_iter().zip(files).map(|(format, file)| match format {
        Format::Svg if rates.len() > 1 => chart::write(file, &scene.name, &convergence_charts(&entries)),
        Format::Svg => chart::write(file, &scene.name, &time_charts(&scene, &truth, &entries)),
        _ => write_csv(file, &scene, &truth, &entries),
    });
    all_written(written)?;
    print(&table(&scene, &truth, &entries))?;
    let (done, all) = (entries.iter().map(|entry| entry.trials.len()).sum::<usize>(), methods.len() * rates.len());
    if done < all {
        return Err(Failure::Interrupted(format!("the results hold the {done} of {all} runs that had finished")));
    }
    Ok(())
}

fn finished(trials: &[Trial]) -> impl Iterator<Item = &Trial> {
    trials.iter().filter(|trial| trial.tally.diverged_at.is_none())
}

fn order(trials: &[Trial]) -> Option<f64> {
    let amplitude =
        |trial: &Trial| trial.samples.iter().filter_map(|sample| Some(sample.spring?[1].0.abs())).fold(0.0, f64::max);
    let clear = |trial: &Trial| trial.worst_error.filter(|&error| error > ROUNDING_FLOOR * amplitude(trial));
    fitted_order(
        &finished(trials).filter_map(|trial| Some((trial.solver.rate.recip(), clear(trial)?))).collect::<Vec<_>>(),
    )
}

/// Substeps, error, energy kept, mean stretch and seconds a step, where they have a meaning.
fn figures(scene: &Scene, truth: &Truth, trial: &Trial) -> [Option<f64>; 5] {
    let tally = &trial.tally;
    let stretch = scene.spring.is_none().then(|| tally.mean_stretch());
    let substeps = Some(tally.per_step(tally.substeps as f64));
    let all = [substeps, trial.worst_error, truth.energy_kept(trial), stretch, Some(trial.typical_step_time())];
    all.map(|figure| figure.filter(|_| tally.diverged_at.is_none()))
}

fn table(scene: &Scene, truth: &Truth, entries: &[Entry]) -> String {
    let mut rows = vec![
        ["method", "rate", "substeps", "error (m)", "energy kept", "stretch", "time a step", "outcome"]
            .map(String::from)
            .to_vec(),
    ];
    for (entry, trial) in entries.iter().flat_map(|entry| entry.trials.iter().map(move |trial| (entry, trial))) {
        let shown = figures(scene, truth, trial).into_iter().zip([brief, figure, percent, percent, duration]);
        let cells = shown.map(|(value, show)| value.map_or("-".into(), show));
        rows.push(
            [entry.method.to_string(), trial.solver.rate.to_string()]
                .into_iter()
                .chain(cells)
                .chain([trial.tally.outcome()])
                .collect(),
        );
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 2;
    let line = |row: &Vec<String>| {
        row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect::<String>()
    };
    let mut lines: Vec<String> = rows.iter().map(|row| line(row).trim_end().into()).collect();
    lines.push(match &truth.reference {
        None => format!("\nError: the greatest distance from the exact solution in {} s.", scene.seconds),
        Some((solver, tally)) => format!(
            "\nError: the greatest root-mean-square distance of the vertices in {} s from {} at {} steps a second ({}).",
            scene.seconds, solver.settings.integrator, solver.rate, tally.outcome()
        ),
    });
    if entries.iter().any(|entry| entry.trials.len() > 1) {
        lines.push(format!("\n{:16}fitted order  theory", "method"));
        for Entry { method, order, .. } in entries {
            lines.push(format!(
                "{method:16}{:14}{}",
                order.map_or("-".into(), |order| format!("{order:.2}")),
                describe(*method).order
            ));
        }
    }
    lines.join("\n") + "\n"
}

fn write_csv(mut file: PendingFile, scene: &Scene, truth: &Truth, entries: &[Entry]) -> Result<(), WriteError> {
    write_row(
        &mut file,
        [
            "integrator",
            "rate",
            "outcome",
            "substeps",
            "error",
            "energy_kept",
            "mean_stretch",
            "seconds_per_step",
            "fitted_order",
            "diverged_at",
            "limited_steps",
            "unconverged_steps",
        ],
    )?;
    for entry in entries {
        for trial in &entry.trials {
            let Tally { diverged_at, limited, not_converged, .. } = trial.tally;
            let outcome = if diverged_at.is_some() { "diverged" } else { "finished" };
            let values = figures(scene, truth, trial)
                .into_iter()
                .chain([entry.order, diverged_at])
                .map(|value| value.map(number).unwrap_or_default())
                .chain([limited, not_converged].map(|steps| steps.to_string()));
            write_row(
                &mut file,
                [entry.method.to_string(), number(trial.solver.rate), outcome.into()].into_iter().chain(values),
            )?;
        }
    }
    file.commit()
}

fn time_charts(scene: &Scene, truth: &Truth, entries: &[Entry]) -> Vec<Chart> {
    let each = |points: &dyn Fn(&Trial) -> Vec<(f64, f64)>| -> Vec<Series> {
        let series = entries.iter().map(|Entry { method, trials, .. }| {
            let (trial, diverged) = (&trials[0], trials[0].tally.diverged_at.is_some());
            Series {
                label: format!("{method}{}", if diverged { " (diverged)" } else { "" }),
                colour: describe(*method).colour,
                points: points(trial),
                is_wild: diverged
                    || scene.spring.is_some() && truth.energy_kept(trial).is_some_and(|kept| kept > WILD_ENERGY),
            }
        });
        series.collect()
    };
    let sampled = |point: fn(&Sample) -> (f64, f64)| {
        let mut series = each(&|trial| trial.samples.iter().map(point).collect());
        series.extend(
            truth.reference.as_ref().map(|_| Series::line("reference", EXACT_COLOUR, truth.samples.iter().map(point))),
        );
        series
    };
    let mut charts = vec![
        Chart::over_time("error (m)", each(&|trial| trial.errors.clone())),
        Chart::over_time("energy (J)", sampled(|sample| (sample.time, sample.report.energy()))),
    ];
    if let Some(spring) = scene.spring {
        let times = (0..=2000).map(|index| f64::from(index) / 2000.0 * scene.seconds);
        let mut position = sampled(|sample| (sample.time, sample.spring.unwrap_or_default()[0].0));
        position.push(Series::line("exact", EXACT_COLOUR, times.clone().map(|time| (time, spring.exact(time).0))));
        let mut phase = sampled(|sample| sample.spring.unwrap_or_default()[0]);
        phase.push(Series::line("exact", EXACT_COLOUR, times.map(|time| spring.exact(time))));
        charts.insert(0, Chart::over_time("x (m)", position));
        charts.push(Chart { x_label: "x (m)", ..Chart::over_time("v (m/s)", phase) });
    } else {
        charts.push(Chart::over_time(
            "mean stretch (%)",
            sampled(|s| (s.time, f64::from(s.report.mean_stretch) * 100.0)),
        ));
        charts.push(Chart::over_time("kinetic energy (J)", sampled(|sample| (sample.time, sample.report.kinetic))));
    }
    charts
}

fn convergence_charts(entries: &[Entry]) -> Vec<Chart> {
    let chart = |x_label: &'static str, x: &dyn Fn(&Trial) -> f64| {
        let series = entries.iter().map(|entry| {
            let verdict = match entry.order {
                Some(order) => format!(": order {order:.2}"),
                None if finished(&entry.trials).count() < entry.trials.len() => " (diverged)".into(),
                None => String::new(),
            };
            let points = finished(&entry.trials).filter_map(|trial| Some((x(trial), trial.worst_error?)));
            Series::line(&format!("{}{verdict}", entry.method), describe(entry.method).colour, points)
        });
        Chart { x_label, y_label: "error (m)", is_log: true, series: series.collect() }
    };
    vec![
        chart("step (s)", &|trial| trial.solver.rate.recip()),
        chart("cost (ms for each second simulated)", &|trial| trial.typical_step_time() * trial.solver.rate * 1e3),
    ]
}
