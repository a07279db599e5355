//! Help for the usual slips on the command line.

use clap::error::{ContextKind, ErrorKind};

/// `error`, or one that says what was probably meant.
pub fn improve(error: clap::Error, mut cli: clap::Command, arguments: &[String]) -> clap::Error {
    let is_word = |argument: &String| !argument.starts_with('-');
    let is_surplus = matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::ArgumentConflict);
    let advice = match arguments {
        [first, second, ..]
            if is_surplus && is_word(first) && is_word(second) && cli.find_subcommand(first).is_none() =>
        {
            format!(
                "`{first}` is no command, and the sandbox opens one scene. To simulate and write files: drape run SCENE --out FILE"
            )
        }
        [command, scene, file, ..] if is_surplus && command == "run" && is_word(scene) && is_word(file) => {
            format!("`run` takes one scene. To write a file: --out {file}")
        }
        _ => return with_missing_command(error, cli, arguments),
    };
    cli.error(ErrorKind::UnknownArgument, advice)
}

/// Suggests `run` or `compare` if the unknown option is one of theirs.
fn with_missing_command(error: clap::Error, mut cli: clap::Command, arguments: &[String]) -> clap::Error {
    let has_command = arguments.first().is_some_and(|first| cli.find_subcommand(first).is_some());
    let option = match error.get(ContextKind::InvalidArg) {
        Some(option) if error.kind() == ErrorKind::UnknownArgument && !has_command => option.to_string(),
        _ => return error,
    };
    let takes_it = |command: &&clap::Command| {
        command.get_arguments().any(|known| {
            known.get_long().is_some_and(|long| option == format!("--{long}"))
                || known.get_short().is_some_and(|short| option == format!("-{short}"))
        })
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
