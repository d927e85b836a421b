//! Holds the table of options in `docs/configuration.md` to their declarations.

use super::{Config, Declaration, OPTIONS};

const HEADER: &str = "| key | value | default | flag | shapes the search | meaning |\n\
                      |---|---|---|---|---|---|\n";

fn row(option: &Declaration) -> String {
    let yes = |holds| if holds { "yes" } else { "no" };
    format!(
        "| `{}` | `{}` | `{}` | {} | {} | {} |\n",
        option.key(),
        (option.placeholder)().replace('|', "`, `"),
        (option.text)(&Config::default()),
        yes(option.has_flag()),
        yes(option.shapes_search()),
        option.help(),
    )
}

#[test]
fn the_page_lists_every_option() {
    let page = include_str!("../../docs/configuration.md").replace("\r\n", "\n");
    let table = HEADER.to_owned() + &OPTIONS.iter().map(row).collect::<String>();
    assert!(
        page.contains(&format!("\n{table}\n")),
        "docs/configuration.md is stale. Replace its table of options with this one:\n\n{table}"
    );
}
