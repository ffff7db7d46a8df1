//! The phones and tablets that can be emulated. Names and sizes agree with Playwright's, so a suite can keep its own.

use self::System::*;

pub(super) struct Model {
    pub name: &'static str,
    pub system: System,
    pub screen: [u32; 2],
    /// What the browser's own bars leave for the page, upright and on its side.
    pub portrait: [u32; 2],
    pub landscape: [u32; 2],
    pub pixel_ratio: f64,
}

/// Each with its version, as a user agent writes it.
#[derive(Clone, Copy)]
pub(super) enum System {
    Iphone(&'static str),
    Ipad(&'static str),
    AndroidPhone(&'static str),
    AndroidTablet(&'static str),
    Desktop,
}

impl Model {
    /// `None` leaves the browser's own.
    pub(super) fn user_agent(&self) -> Option<String> {
        let safari = |platform: &str, version: &str| {
            let release = version.replace('_', ".");
            let engine = "AppleWebKit/605.1.15 (KHTML, like Gecko)";
            format!(
                "Mozilla/5.0 ({platform} {version} like Mac OS X) {engine} Version/{release} Mobile/15E148 Safari/604.1"
            )
        };
        let chrome = |version: &str, form: &str| {
            let engine = "AppleWebKit/537.36 (KHTML, like Gecko)";
            format!("Mozilla/5.0 (Linux; Android {version}; {}) {engine} Chrome/156.0.0.0 {form}/537.36", self.name)
        };
        match self.system {
            Iphone(version) => Some(safari("iPhone; CPU iPhone OS", version)),
            Ipad(version) => Some(safari("iPad; CPU OS", version)),
            AndroidPhone(version) => Some(chrome(version, "Mobile Safari")),
            AndroidTablet(version) => Some(chrome(version, "Safari")),
            Desktop => None,
        }
    }
}

const fn model(
    name: &'static str,
    system: System,
    screen: [u32; 2],
    portrait: [u32; 2],
    landscape: [u32; 2],
    pixel_ratio: f64,
) -> Model {
    Model { name, system, screen, portrait, landscape, pixel_ratio }
}

pub(super) const MODELS: &[Model] = &[
    model("Desktop Chrome", Desktop, [1920, 1080], [1280, 720], [1280, 720], 1.0),
    model("Desktop Chrome HiDPI", Desktop, [1792, 1120], [1280, 720], [1280, 720], 2.0),
    model("Galaxy S8", AndroidPhone("7"), [360, 740], [360, 740], [740, 360], 3.0),
    model("Galaxy S9+", AndroidPhone("8"), [320, 658], [320, 658], [658, 320], 4.5),
    model("Galaxy S24", AndroidPhone("14"), [360, 780], [360, 780], [780, 360], 3.0),
    model("Galaxy A55", AndroidPhone("14"), [480, 1040], [480, 1040], [1040, 480], 2.25),
    model("Galaxy Tab S4", AndroidTablet("8"), [712, 1138], [712, 1138], [1138, 712], 2.25),
    model("Galaxy Tab S9", AndroidTablet("14"), [640, 1024], [640, 1024], [1024, 640], 2.5),
    model("iPad (gen 7)", Ipad("12_2"), [810, 1080], [810, 1080], [1080, 810], 2.0),
    model("iPad (gen 11)", Ipad("18_5"), [656, 944], [656, 944], [944, 656], 2.5),
    model("iPad Mini", Ipad("12_2"), [768, 1024], [768, 1024], [1024, 768], 2.0),
    model("iPad Pro 11", Ipad("12_2"), [834, 1194], [834, 1194], [1194, 834], 2.0),
    model("iPhone SE", Iphone("10_3"), [320, 568], [320, 568], [568, 320], 2.0),
    model("iPhone SE (3rd gen)", Iphone("18_5"), [375, 667], [375, 667], [667, 375], 2.0),
    model("iPhone 11", Iphone("12_2"), [414, 896], [414, 715], [800, 364], 2.0),
    model("iPhone 11 Pro", Iphone("12_2"), [375, 812], [375, 635], [724, 325], 3.0),
    model("iPhone 11 Pro Max", Iphone("12_2"), [414, 896], [414, 715], [808, 364], 3.0),
    model("iPhone 12", Iphone("14_4"), [390, 844], [390, 664], [750, 340], 3.0),
    model("iPhone 12 Pro", Iphone("14_4"), [390, 844], [390, 664], [750, 340], 3.0),
    model("iPhone 12 Pro Max", Iphone("14_4"), [428, 926], [428, 746], [832, 378], 3.0),
    model("iPhone 12 Mini", Iphone("14_4"), [375, 812], [375, 629], [712, 325], 3.0),
    model("iPhone 13", Iphone("15_0"), [390, 844], [390, 664], [750, 342], 3.0),
    model("iPhone 13 Pro", Iphone("15_0"), [390, 844], [390, 664], [750, 342], 3.0),
    model("iPhone 13 Pro Max", Iphone("15_0"), [428, 926], [428, 746], [832, 380], 3.0),
    model("iPhone 13 Mini", Iphone("15_0"), [375, 812], [375, 629], [712, 327], 3.0),
    model("iPhone 14", Iphone("16_0"), [390, 844], [390, 664], [750, 340], 3.0),
    model("iPhone 14 Plus", Iphone("16_0"), [428, 926], [428, 746], [832, 378], 3.0),
    model("iPhone 14 Pro", Iphone("16_0"), [393, 852], [393, 660], [734, 343], 3.0),
    model("iPhone 14 Pro Max", Iphone("16_0"), [430, 932], [430, 740], [814, 380], 3.0),
    model("iPhone 15", Iphone("17_5"), [393, 852], [393, 659], [734, 343], 3.0),
    model("iPhone 15 Plus", Iphone("17_5"), [430, 932], [430, 739], [814, 380], 3.0),
    model("iPhone 15 Pro", Iphone("17_5"), [393, 852], [393, 659], [734, 343], 3.0),
    model("iPhone 15 Pro Max", Iphone("17_5"), [430, 932], [430, 739], [814, 380], 3.0),
    model("iPhone 16", Iphone("18_7"), [393, 852], [393, 659], [734, 343], 3.0),
    model("iPhone 16 Plus", Iphone("18_7"), [430, 932], [430, 739], [814, 380], 3.0),
    model("iPhone 16 Pro", Iphone("18_7"), [402, 874], [402, 681], [756, 352], 3.0),
    model("iPhone 16 Pro Max", Iphone("18_7"), [440, 956], [440, 763], [838, 390], 3.0),
    model("iPhone 16e", Iphone("18_7"), [390, 844], [390, 651], [726, 340], 3.0),
    model("iPhone 17", Iphone("18_7"), [402, 874], [402, 681], [756, 352], 3.0),
    model("iPhone 17 Pro", Iphone("18_7"), [402, 874], [402, 681], [756, 352], 3.0),
    model("iPhone 17 Pro Max", Iphone("18_7"), [440, 956], [440, 763], [838, 390], 3.0),
    model("iPhone 17e", Iphone("18_7"), [390, 844], [390, 651], [726, 340], 3.0),
    model("Pixel 4", AndroidPhone("10"), [353, 745], [353, 745], [745, 353], 3.0),
    model("Pixel 4a (5G)", AndroidPhone("11"), [412, 892], [412, 765], [840, 312], 2.63),
    model("Pixel 5", AndroidPhone("11"), [393, 851], [393, 727], [802, 293], 2.75),
    model("Pixel 6", AndroidPhone("12"), [412, 915], [412, 839], [863, 360], 2.625),
    model("Pixel 6 Pro", AndroidPhone("12"), [412, 892], [412, 816], [840, 360], 3.5),
    model("Pixel 6a", AndroidPhone("12"), [412, 915], [412, 839], [863, 360], 2.625),
    model("Pixel 7", AndroidPhone("14"), [412, 915], [412, 839], [863, 360], 2.625),
    model("Pixel 7 Pro", AndroidPhone("13"), [412, 892], [412, 816], [840, 360], 3.5),
    model("Pixel 7a", AndroidPhone("13"), [412, 915], [412, 839], [863, 360], 2.625),
    model("Pixel 8", AndroidPhone("14"), [412, 915], [412, 839], [863, 360], 2.625),
    model("Pixel 8 Pro", AndroidPhone("14"), [448, 997], [448, 921], [945, 396], 3.0),
    model("Pixel 8a", AndroidPhone("14"), [412, 915], [412, 839], [863, 360], 2.625),
    model("Pixel 9", AndroidPhone("14"), [360, 808], [360, 732], [756, 308], 3.0),
    model("Pixel 9 Pro", AndroidPhone("14"), [427, 952], [427, 876], [900, 375], 3.0),
    model("Pixel 9 Pro XL", AndroidPhone("14"), [448, 997], [448, 921], [945, 396], 3.0),
    model("Pixel 10", AndroidPhone("16"), [360, 808], [360, 732], [756, 308], 3.0),
    model("Pixel 10 Pro", AndroidPhone("16"), [427, 952], [427, 876], [900, 375], 3.0),
    model("Pixel 10 Pro XL", AndroidPhone("16"), [448, 997], [448, 921], [945, 396], 3.0),
    model("Desktop", Desktop, [1920, 1080], [1280, 720], [1280, 720], 1.0),
];
