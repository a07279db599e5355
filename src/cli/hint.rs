//! Help for an option that was given without its command.

use clap::error::{ContextKind, ErrorKind};

/// `error`, or a better one if the arguments would have been right after `run` or `compare`.
pub fn with_missing_command(error: clap::Error, mut cli: clap::Command, arguments: &[String]) -> clap::Error {
    let has_command = arguments.first().is_some_and(|first| cli.find_subcommand(first).is_some());
    let option = match error.get(ContextKind::InvalidArg) {
        Some(option) if error.kind() == ErrorKind::UnknownArgument && !has_command => option.to_string(),
        _ => return error,
    };
    let takes_it = |command: &&clap::Command| {
        command.get_arguments().any(|known| known.get_long().is_some_and(|long| option == format!("--{long}")))
    };
    let Some(command) = cli.get_subcommands().find(takes_it).map(|command| command.get_name().to_owned()) else {
        return error;
    };
    let quoted = |argument: &String| {
        let is_plain = argument.chars().all(|c| c.is_alphanumeric() || "-_.,/=:#".contains(c));
        if is_plain { argument.clone() } else { format!("'{}'", argument.replace('\'', r"'\''")) }
    };
    let rest: Vec<String> = arguments.iter().filter(|&argument| *argument != command).map(quoted).collect();
    let advice = format!("{option} is an option of `drape {command}`, not of the sandbox. Try:");
    cli.error(ErrorKind::UnknownArgument, format!("{advice}\n\n  drape {command} {}", rest.join(" ")))
}
