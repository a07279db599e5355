//! `drape-web`: the sandbox as a web page.

fn main() {
    bevy_drape::drape_web_main();
}
