//! `drape run`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use bevy::prelude::{UVec2, Vec3};
use serde_json::json;

use super::tally::Tally;
use super::{Failure, SceneArguments, all_written, interrupt, print, progress_bar};
use crate::export::{
    Detail, Format, Frame, Looped, Output, Tearable, WithBodies, WriteError, bodies, check_run, check_targets,
};
use crate::methods::why_unstable;
use crate::sandbox::film::film;
use crate::scene::subdivision::MOST_LEVELS;
use crate::scene::{Headless, InputError, LARGEST_SIDE, OpenSeam, Sample, Scene, Variant, printable};
use crate::sim::Substeps;
use crate::units::{count, duration, figure, percent};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub(super) scene: SceneArguments,
    /// A .glb animation, .pc2 point cache, final .obj (a sequence if the name has ####), .csv table, .svg plot,
    /// .png of the last frame or .gif of the run; may be repeated
    #[arg(short, long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Frames a second in an animation [default: 30 in a .glb, 25 in a .gif, else one a step]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Pixels in a picture [default: 1280x720 in a .png, 640x360 in a .gif]
    #[arg(long, value_name = "WxH", value_parser = picture_size)]
    size: Option<UVec2>,
    /// Put the colliders that are meshes in a .glb too, as they move; those with mass always are
    #[arg(long)]
    bodies: bool,
    /// Make animations that loop without a jump; the scene is run twice
    #[arg(long = "loop")]
    loops: bool,
    /// Split each face in four this many times, up to 3, to smooth the folds in a .glb, .pc2 or .obj
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MOST_LEVELS)))]
    subdivide: Option<u32>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    fn detail(&self) -> Detail {
        Detail { fps: self.fps, size: self.size, has_bodies: self.bodies }
    }
}

fn picture_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {LARGEST_SIDE}, such as 1280x720"))
}

pub fn run(options: &Options) -> Result<(), Failure> {
    if let Some(fps) = options.fps.filter(|fps| !(0.01..=1e4).contains(fps)) {
        return Err(InputError::new(format!("--fps {fps}"), "it must be from 0.01 to 10000").into());
    }
    // A large cloth takes seconds to build, and need not be built to be refused.
    let mut arguments = options.scene.clone();
    arguments.changes.set.extend(options.subdivide.map(|levels| format!("subdivide={levels}")));
    let mut scene = arguments.load_if(&|outline| check_run(&options.out, outline, options.detail()).map(drop))?;
    options.scene.changes.warn_of_unchanged_variants(&scene);
    if options.loops {
        scene.make_periodic().iter().for_each(|warning| eprintln!("warning: {warning}"));
        eprintln!("the loop is {} long, and is run twice", duration(scene.seconds));
    }
    simulate(&scene, || open_outputs(options, &scene), options.json)
}

/// Finds whatever can be found wrong with the outputs, the quickest checks first.
fn open_outputs(options: &Options, scene: &Scene) -> Result<Vec<Box<dyn Output>>, Failure> {
    let detail @ Detail { fps, .. } = options.detail();
    check_targets(&options.out, scene)?;
    let formats = check_run::<Failure>(&options.out, &scene.outline(), detail)?;
    let mut targets: Vec<(&Path, Format)> = options.out.iter().map(PathBuf::as_path).zip(formats).collect();
    targets.sort_by_key(|(_, format)| format.is_picture());
    let open = |&(path, format): &(&Path, Format)| {
        let detail = if scene.is_periodic { format.ending_on_a_frame(scene, detail) } else { detail };
        let own_path = path.to_owned();
        let open = move |scene: &Scene| open_output(&own_path, format, scene, detail);
        if scene.may_tear() && format.has_shape() {
            let is_still = format.is_still(path) && !scene.is_periodic;
            return Ok(Box::new(Tearable::new(path, scene, is_still, open)?) as Box<dyn Output>);
        }
        open(scene)
    };
    let outputs = targets.iter().map(open).collect::<Result<_, WriteError>>()?;
    if options.bodies && (bodies(scene).next().is_none() || !targets.iter().any(|it| it.1 == Format::Glb)) {
        eprintln!("warning: --bodies does nothing without a .glb and a collider that is a mesh with no mass");
    }
    if options.subdivide.is_some() && !targets.iter().any(|it| it.1.is_bake()) {
        eprintln!("warning: --subdivide does nothing without a .glb, .pc2 or .obj; a picture is always smoothed");
    }
    for warning in targets.iter().filter_map(|&(path, format)| format.warning(path, scene, fps)) {
        eprintln!("warning: {warning}");
    }
    Ok(outputs)
}

fn open_output(path: &Path, format: Format, scene: &Scene, detail: Detail) -> Result<Box<dyn Output>, WriteError> {
    let mut output = if format.is_picture() { film(path, scene, detail) } else { format.open(path, scene, detail) }?;
    if scene.is_periodic && output.wants_vertices() {
        output = Box::new(Looped::new(output, path, scene.steps()));
    }
    let is_glb = format == Format::Glb;
    Ok(if is_glb || format.is_picture() {
        WithBodies::around(output, scene, detail.has_bodies && is_glb)
    } else {
        output
    })
}

/// Runs to the end, to Ctrl-C or until every copy has diverged, into the outputs that `open` gives. Prints the summary.
pub fn simulate(
    scene: &Scene,
    open: impl FnOnce() -> Result<Vec<Box<dyn Output>>, Failure>,
    as_json: bool,
) -> Result<(), Failure> {
    let passes: u32 = if scene.is_periodic { 2 } else { 1 };
    let steps = u64::from(passes) * scene.steps();
    let bar = progress_bar(steps);
    interrupt::watch(&bar);
    let mut outputs = open()?;
    let (mut run, copies) = (Headless::new(scene), scene.copies());
    let explain = |(copy, variant): (usize, &Variant)| {
        let is_explicit = !variant.solver.settings.integrator.is_implicit();
        is_explicit.then(|| why_unstable(&variant.solver, &run.fastest_mode(copy))).flatten()
    };
    let instabilities: Vec<Option<String>> = copies.iter().enumerate().map(explain).collect();
    for (variant, reason) in copies.iter().zip(&instabilities) {
        if let (Substeps::Auto, Some(reason)) = (variant.solver.settings.substeps, reason) {
            eprintln!("warning: {reason}");
        }
    }

    let mut tallies: Vec<Tally> = (copies.iter().enumerate())
        .map(|(copy, variant)| Tally::new(run.first_sample(copy), variant.solver.rate))
        .collect();
    let mut samples: Vec<Option<Sample>> = tallies.iter().map(|tally| Some(tally.first)).collect();
    let offsets: Vec<Vec3> = (0..copies.len()).map(|copy| scene.copy_offset(copy)).collect();
    let mut vertices = Vec::new();
    bar.reset_elapsed();
    for step in 0..=steps {
        if step > 0 {
            if interrupt::is_requested() {
                if step == 1 {
                    // An earlier bake must not be replaced by one that holds only the initial state.
                    return Err(Failure::Interrupted("no step had been taken, so nothing was written".into()));
                }
                tallies.iter_mut().for_each(|tally| tally.is_interrupted = true);
                break;
            }
            run.step();
            bar.inc(1);
            samples = tallies.iter_mut().enumerate().map(|(copy, tally)| tally.add(run.sample(copy)?)).collect();
        }
        if tallies.iter().all(|tally| tally.diverged_at.is_some()) {
            break;
        }
        if outputs.iter().any(|output| output.wants_vertices()) {
            vertices.clear();
            for (copy, &offset) in offsets.iter().enumerate() {
                vertices.extend(run.vertices(copy).map(|vertex| vertex + offset));
            }
        }
        let frame = Frame {
            time: run.time(),
            samples: &samples,
            vertices: &vertices,
            models: &run.models(),
            bodies: &run.bodies(),
        };
        outputs.iter_mut().try_for_each(|output| output.record(&frame))?;
    }
    bar.set_message("writing");
    let has_outputs = !outputs.is_empty();
    all_written(outputs.into_iter().map(Output::finish))?;
    drop(bar);
    let open_seams = run.open_seams();
    open_seams.iter().for_each(|seam| eprintln!("warning: {}", seam.message));
    if !open_seams.is_empty() {
        eprintln!("warning: a seam stays open if the garment is too small, or a pin or a collider is in its way");
    } else if run.is_sewing() {
        eprintln!("warning: the run ended before the seams had closed; give it more `seconds`");
    }
    let added = Vec::from_iter((0..copies.len()).map(|copy| run.added_vertices(copy)));
    print(&if as_json {
        json_summary(scene, &tallies, &added, &open_seams)
    } else {
        summary(scene, &tallies, &added)
    })?;

    let failures: Vec<String> = (copies.iter().zip(&tallies).zip(instabilities))
        .filter(|((_, tally), _)| tally.diverged_at.is_some())
        .map(|((variant, tally), reason)| {
            format!("{} {}. {}", printable(variant.title()), tally.outcome(), reason.unwrap_or_default())
        })
        .collect();
    let failures = failures.join("\n");
    if tallies.iter().any(|tally| tally.is_interrupted) {
        let kept = if has_outputs { "; the outputs hold the run up to there" } else { "" };
        let message = format!(
            "stopped at {} of {}{kept}\n{failures}",
            duration(run.time()),
            duration(f64::from(passes) * scene.seconds)
        );
        return Err(Failure::Interrupted(message.trim_end().into()));
    }
    if failures.is_empty() { Ok(()) } else { Err(Failure::Diverged(failures.trim_end().into())) }
}

/// `added` counts the vertices that tears and cuts have given each copy.
fn summary(scene: &Scene, tallies: &[Tally], added: &[usize]) -> String {
    let mut text = String::new();
    for ((variant, tally), &added) in scene.copies().iter().zip(tallies).zip(added) {
        let (solver, last) = (variant.solver, tally.last);
        let mut lines = vec![
            ("outcome", format!("{} ({}, {})", tally.outcome(), count(tally.steps(), "step"), duration(last.time))),
            (
                "energy",
                format!(
                    "{} J at the start, {} J at the end",
                    figure(tally.first.report.energy()),
                    figure(last.report.energy())
                ),
            ),
            match last.spring {
                Some([(x, _), (exact, _)]) => {
                    ("x", format!("{} m at the end; exactly, {} m", figure(x), figure(exact)))
                }
                None => {
                    let [mean, max] = [tally.mean_stretch(), tally.max_stretch.into()].map(percent);
                    ("stretch", format!("{mean} on average, {max} at most"))
                }
            },
        ];
        if tally.first.report.crossings + last.report.crossings > 0 {
            let [first, last] = [tally.first, last].map(|sample| sample.report.crossings);
            lines.push(("crossed", format!("in {} at the start, and {last} at the end", count(first, "place"))));
        }
        lines.extend((added > 0).then(|| ("torn", format!("by rips or cuts, with {added} more vertices"))));
        let (work, noun) = match solver.settings.integrator.is_implicit() {
            true => (tally.cg_iterations, "CG iterations"),
            false => (tally.substeps, "substeps"),
        };
        lines.push((
            "a step",
            format!("{}, {:.1} {noun}", duration(tally.seconds_per_step()), tally.per_step(work as f64)),
        ));
        let label = variant.label.as_ref().map(|label| format!(" ({})", printable(label))).unwrap_or_default();
        _ = writeln!(text, "{}{label}: {} at {} steps a second", scene.name, solver.settings.integrator, solver.rate);
        lines.iter().for_each(|(name, value)| _ = writeln!(text, "  {name:9}{value}"));
    }
    text
}

fn json_summary(scene: &Scene, tallies: &[Tally], added: &[usize], open_seams: &[OpenSeam]) -> String {
    let (copies, is_cloth) = (scene.copies(), scene.spring.is_none());
    let runs = copies.iter().zip(tallies).enumerate().map(|(copy, (variant, tally))| {
        let open = open_seams.iter().filter(|seam| seam.part.copy == copy);
        let open = open.map(|seam| json!({ "cloth": seam.part.cloth, "seam": seam.name, "gap": seam.width }));
        json!({
            "label": variant.title(),
            "integrator": variant.solver.settings.integrator.to_string(),
            "rate": variant.solver.rate,
            "diverged": tally.diverged_at.is_some(),
            "diverged_at": tally.diverged_at,
            "interrupted": tally.is_interrupted,
            "steps": tally.steps(),
            "seconds": tally.last.time,
            "limited_steps": tally.limited,
            "unconverged_steps": tally.not_converged,
            "initial_energy": tally.first.report.energy(),
            "final_energy": tally.last.report.energy(),
            "mean_stretch": is_cloth.then(|| tally.mean_stretch()),
            "max_stretch": is_cloth.then_some(tally.max_stretch),
            "cg_iterations_per_step": tally.per_step(tally.cg_iterations as f64),
            "seconds_per_step": tally.seconds_per_step(),
            "split_steps": tally.split,
            "initial_crossings": tally.first.report.crossings,
            "final_crossings": tally.last.report.crossings,
            "added_vertices": added[copy],
            "open_seams": Vec::from_iter(open),
        })
    });
    format!("{:#}\n", json!({ "scene": scene.name, "runs": runs.collect::<Vec<_>>() }))
}
