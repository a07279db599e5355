//! The command line.

mod compare;
mod comparison;
mod hint;
mod info;
mod interrupt;
mod run;
mod tally;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::export::WriteError;
use crate::sandbox::{Source, desktop};
use crate::scene::{self, Admit, BUILT_IN, InputError, Scene};
use crate::sim;

const EXIT_STATUSES: &str =
    "Exit status: 0 done, 1 could not write, 2 bad input, 3 the simulation diverged, 130 interrupted.";

/// Mass-spring cloth. With no command, opens the sandbox.
#[derive(Parser)]
#[command(name = "drape", version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// A built-in scene, a .toml scene file, a .json pattern to sew, or a mesh to hang (.obj, .gltf or .glb)
    #[arg(default_value = BUILT_IN[0].name)]
    scene: PathBuf,
    #[command(flatten)]
    changes: Changes,
    /// For our own window tests, and no part of the interface: keep the sandbox's state in this file
    #[arg(long, value_name = "FILE", hide = true)]
    status_file: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate without a window
    Run(run::Options),
    /// Run several methods on one scene: a table, and plots
    Compare(compare::Options),
    /// Counts, size, mass, repairs made and the stable explicit step
    Info(SceneArguments),
    /// List the built-in scenes, or print one as TOML
    Scenes {
        /// The scene to print
        name: Option<String>,
    },
}

#[derive(Args, Clone)]
struct SceneArguments {
    /// A built-in scene, a .toml scene file, a .json pattern to sew, or a mesh to hang (.obj, .gltf or .glb)
    scene: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args, Clone, Default)]
struct Changes {
    /// explicit-euler, euler-cromer, verlet, rk4, baraff-witkin, implicit-euler or bdf2
    #[arg(long, value_name = "NAME")]
    integrator: Option<String>,
    /// How long to simulate; 0 only loads the scene
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// How many threads to use; the result is the same [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Change any key of the scene file, such as solver.rate=120 or cloth.0.fabric=silk
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{0}")]
    Other(String),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{0}")]
    Diverged(String),
    #[error("{0}")]
    Interrupted(String),
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
        hint::improve(error, Cli::command(), &arguments).exit()
    });
    let Err(failure) = dispatch(cli) else { return ExitCode::SUCCESS };
    let kind = if matches!(failure, Failure::Interrupted(_)) { "interrupted" } else { "error" };
    // The terminal may be gone, and the status still counts.
    _ = writeln!(std::io::stderr(), "{kind}: {failure}");
    ExitCode::from(match failure {
        Failure::Write(_) | Failure::Other(_) => 1,
        Failure::Input(_) => 2,
        Failure::Diverged(_) => 3,
        Failure::Interrupted(_) => interrupt::EXIT_STATUS,
    })
}

impl Cli {
    fn start_threads(&self) -> Result<(), Failure> {
        let changes = match &self.command {
            Some(Command::Run(run::Options { scene, .. }) | Command::Compare(compare::Options { scene, .. })) => {
                &scene.changes
            }
            Some(Command::Info(scene)) => &scene.changes,
            Some(Command::Scenes { .. }) => return Ok(()),
            None => &self.changes,
        };
        // In the window, steps are taken on the engine's threads.
        sim::threads::start(changes.threads.map(usize::from), self.command.is_some())
            .map_err(|error| Failure::Other(format!("cannot start the threads; try fewer with --threads: {error}")))
    }
}

fn dispatch(cli: Cli) -> Result<(), Failure> {
    cli.start_threads()?;
    match cli.command {
        Some(Command::Run(options)) => run::run(&options),
        Some(Command::Compare(options)) => compare::compare(&options),
        Some(Command::Info(arguments)) => print(&info::describe(&arguments.load()?)),
        Some(Command::Scenes { name: None }) => {
            print(&BUILT_IN.iter().map(|scene| format!("{:14}{}\n", scene.name, scene.summary())).collect::<String>())
        }
        Some(Command::Scenes { name: Some(name) }) => {
            print(scene::built_in(&name).map_err(|hint| InputError::new(&name, hint))?.text)
        }
        None => {
            let source = Source { overrides: cli.changes.overrides(), ..Source::new(&cli.scene) };
            let scene = SceneArguments { scene: cli.scene, changes: cli.changes.clone() }.load()?;
            cli.changes.warn_of_unchanged_variants(&scene);
            interrupt::watch(&indicatif::ProgressBar::hidden());
            match desktop::open(scene.clone(), source, cli.status_file, interrupt::is_requested) {
                Ok(_) if interrupt::is_requested() => Err(Failure::Interrupted("the window is closed".into())),
                Ok(exit) if exit.is_success() => Ok(()),
                Ok(_) => Err(Failure::Other("the window closed on an error".into())),
                Err(desktop::NoWindow(lack)) => {
                    eprintln!("{lack} Running the scene without a window.");
                    run::simulate(&scene, || Ok(Vec::new()), false)
                }
            }
        }
    }
}

impl Changes {
    fn warn_of_unchanged_variants(&self, scene: &Scene) {
        let mut methods = scene.variants.iter().map(|variant| variant.solver.settings.integrator);
        if self.integrator.is_some() && methods.any(|method| method != scene.solver.settings.integrator) {
            eprintln!(
                "warning: --integrator does not change a variant that names its own; use --set variant.0.integrator=NAME"
            );
        }
    }

    /// As [`scene::load_if`] takes them.
    fn overrides(&self) -> Vec<(String, String)> {
        let Self { integrator, seconds, set, .. } = self;
        (set.iter().map(|set| (set.clone(), format!("--set {set}"))))
            .chain(integrator.iter().map(|name| (format!("solver.integrator={name}"), format!("--integrator {name}"))))
            .chain(
                seconds
                    .iter()
                    .map(|seconds| (format!("seconds={seconds:?}").to_lowercase(), format!("--seconds {seconds}"))),
            )
            .collect()
    }
}

impl SceneArguments {
    fn load(&self) -> Result<Scene, Failure> {
        self.load_if(&|_| Ok(()))
    }

    /// Also prints the scene's warnings.
    fn load_if(&self, admit: Admit<Failure>) -> Result<Scene, Failure> {
        let scene = scene::load_if(&self.scene, &self.changes.overrides(), admit).scene?;
        scene.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(scene)
    }
}

/// Carries out every write, so that one failure does not cost the other files, and gives the first error.
fn all_written(writes: impl Iterator<Item = Result<(), WriteError>>) -> Result<(), WriteError> {
    writes.collect::<Vec<_>>().into_iter().collect()
}

/// A reader that has gone away, as `head` does, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Shown on a terminal only.
fn progress_bar(steps: u64) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} steps, {eta} left");
    let bar = indicatif::ProgressBar::new(steps).with_finish(indicatif::ProgressFinish::AndClear);
    bar.with_style(style.unwrap_or_else(|_| indicatif::ProgressStyle::default_bar()))
}
