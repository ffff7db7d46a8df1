//! Words that stand for one another on controls, and the names of the icons that stand for them.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::words;

/// Each line is one meaning. After `|` come the icons that usually carry it.
const MEANINGS: &str = "\
    delete remove erase destroy | trash bin dustbin
    add new create insert | plus
    edit change modify rename | pencil pen
    save store | floppy disk
    search find lookup | magnifier magnifying magnify
    filter | funnel
    refresh reload | sync rotate repeat
    close dismiss | times xmark cross
    settings preferences options configure | gear cog cogs wrench
    notification alert | bell
    message mail email inbox chat | envelope comment
    task todo | flag checklist
    user account profile | person avatar
    help | question
    info information about details |
    home | house
    menu navigation | bars hamburger burger
    more | ellipsis dots kebab
    next forward | right
    previous prev back | left
    collapse minimize minimise | minus
    expand maximize maximise fullscreen |
    download export |
    upload import |
    copy duplicate clone |
    cut | scissors
    paste | clipboard
    print | printer
    image picture photo |
    link hyperlink url | chain
    attach attachment | paperclip
    run execute start | play
    stop interrupt halt |
    restart reboot |
    undo revert |
    calendar date |
    time | clock
    cart basket bag | trolley
    favourite favorite bookmark like | star heart
    login signin logon |
    log sign |
    logout signout logoff |
    register signup |
    show view preview | eye
    send submit | plane
    confirm ok accept approve | check tick
    choose select pick |
    folder directory | dir
    large big | lg
    small | sm
    bullet unordered |
    numbered ordered |";

/// The meanings that a word says, and those that it pictures, as bits.
static KNOWN: LazyLock<HashMap<&str, (u64, u64)>> = LazyLock::new(|| {
    let mut known: HashMap<_, (u64, u64)> = HashMap::new();
    for (bit, (said, pictured)) in MEANINGS.lines().filter_map(|line| line.split_once('|')).enumerate() {
        said.split_whitespace().for_each(|word| known.entry(word).or_default().0 |= 1 << bit);
        pictured.split_whitespace().for_each(|word| known.entry(word).or_default().1 |= 1 << bit);
    }
    known
});

fn meanings(word: &str) -> (u64, u64) {
    KNOWN.get(word).or_else(|| KNOWN.get(word.strip_suffix('s')?)).copied().unwrap_or_default()
}

/// Whether a person who says one could as well have said the other.
pub(crate) fn say_the_same(a: &str, b: &str) -> bool {
    words::same(a, b) || meanings(a).0 & meanings(b).0 != 0
}

/// As [`say_the_same`], where either may also be the name of an icon.
pub(crate) fn mean_the_same(a: &str, b: &str) -> bool {
    let ((a_says, a_shows), (b_says, b_shows)) = (meanings(a), meanings(b));
    words::same(a, b) || (a_says | a_shows) & (b_says | b_shows) != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_icon_means_a_word_but_does_not_say_it() {
        assert!(MEANINGS.lines().count() <= 64);
        assert!(mean_the_same("notifications", "bell") && !say_the_same("next", "right"));
        assert!(say_the_same("remove", "delete") && !mean_the_same("next", "left"));
    }
}
