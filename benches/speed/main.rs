//! Whole scenes beside Jolt and Rapier, and the kernels beside the cache. `benches/run` builds the peers first.
//!
//! Prints Markdown tables, and writes them and a plot to a folder that it names. Sleeping is off throughout.

mod accuracy;
mod capes;
mod crowd;
mod dress;
mod game;
mod kernels;
mod peers;
mod plot;
mod races;
mod scaling;
mod scenes;
mod sewing;
mod table;
mod tearing;
mod threads;
mod wearers;

use std::path::Path;

use table::Table;

type Group = (&'static str, fn(&Path) -> Table);

const GROUPS: [Group; 17] = [
    ("swing", races::stretch_race),
    ("sphere", races::sphere_race),
    ("accuracy", accuracy::race),
    ("bdf2", scaling::bdf2),
    ("contact", races::contact),
    ("dress", dress::on_a_body),
    ("growth", scaling::growth),
    ("threads", threads::speedups),
    ("mesh", races::irregular_mesh),
    ("tear", tearing::rips),
    ("sew", sewing::garments),
    ("game", game::overheads),
    ("cape", capes::proxies),
    ("wearer", wearers::bodies),
    ("crowd", crowd::crowds),
    ("memory", kernels::memory),
    ("kernels", kernels::kernels),
];

fn main() -> std::io::Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|word| GROUPS.iter().all(|(name, _)| name != word)) {
        let names = GROUPS.map(|(name, _)| name).join(", ");
        return Err(std::io::Error::other(format!("no group `{unknown}`; there are: {names}")));
    }
    let (folder, mut page) = (Path::new(env!("CARGO_TARGET_TMPDIR")), String::new());
    for (name, run) in
        GROUPS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        let section = format!("## {name}\n\n{}\n", run(folder));
        print!("{section}");
        page += &section;
    }
    println!("Written to {}", folder.display());
    std::fs::write(folder.join("speed.md"), page)
}
