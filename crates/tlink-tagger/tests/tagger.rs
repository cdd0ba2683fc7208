//! The embedded tagger, training and the file, through the public API.

use tlink_tagger::{Error, Tag, Tagger};

fn names(tagger: &Tagger, sentence: &str) -> String {
    let tags = tagger.tag(&sentence.split(' ').collect::<Vec<_>>());
    tags.into_iter().map(Tag::name).collect::<Vec<_>>().join(" ")
}

fn english(sentence: &str) -> String {
    names(Tagger::english(), sentence)
}

fn small_tagger() -> Tagger {
    let sentence = |words: &'static str, tags: &str| -> Vec<_> {
        words.split(' ').zip(tags.split(' ').map(|name| Tag::from_name(name).unwrap())).collect()
    };
    let pair = [sentence("we scan \n them", "PRP VBP SP PRP"), sentence("the scan helped", "DT NN VBD")];
    Tagger::train(&pair.iter().cycle().take(20).cloned().collect::<Vec<_>>())
}

#[test]
fn tells_tenses_apart() {
    assert_eq!(english("She denies fever and will undergo resection ."), "PRP VBZ NN CC MD VB NN .");
    assert_eq!(english("The surgeon removed it ."), "DT NN VBD PRP .");
    assert_eq!(english("It was then removed ."), "PRP VBD RB VBN .");
}

#[test]
fn tags_words_that_were_split_at_every_mark() {
    assert_eq!(english("She didn ' t take 12 . 5 mg ."), "PRP VBD RB RB VB CD CD CD NN .");
    assert_eq!(english("the patient ’ s colonoscopy"), "DT NN POS POS NN");
}

#[test]
fn ignores_case_digits_and_line_breaks() {
    assert_eq!(english("HE WAS SEEN IN MAY 1992"), english("he was seen in may 5555"));
    assert_eq!(english("\n It was \r\n  removed"), "SP PRP VBD SP SP VBN");
    assert_eq!(Tagger::english().tag(&[]), []);
    assert_eq!(Tagger::english().tag(&["İ😀\0", &"é".repeat(10_000)]).len(), 2);
}

#[test]
fn the_order_of_tags_is_fixed() {
    let order = "$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS \
                 PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB `` SP";
    assert!(order.split(' ').map(|name| Tag::from_name(name).unwrap().index()).eq(0..Tag::COUNT));
}

#[test]
fn training_learns_context_and_repeats_exactly() {
    let bytes = small_tagger().to_bytes();
    assert_eq!(bytes, small_tagger().to_bytes());
    let tagger = Tagger::from_bytes(&bytes).unwrap();
    assert_eq!(names(&tagger, "we scan them"), "PRP VBP PRP");
    assert_eq!(names(&tagger, "the scan helped"), "DT NN VBD");
    assert_eq!(tagger.to_bytes(), bytes);
    assert_eq!(Tagger::train::<&str>(&[]).tag(&["word"]).len(), 1);
}

#[test]
fn refuses_damaged_bytes() {
    let mut bytes = small_tagger().to_bytes();
    assert_eq!(Tagger::from_bytes(&bytes[1..]).unwrap_err(), Error::Signature);
    assert!((0..bytes.len()).step_by(7).all(|length| Tagger::from_bytes(&bytes[..length]).is_err()));
    let last_tag = bytes.len() - 2;
    bytes[last_tag] = u8::MAX;
    assert_eq!(Tagger::from_bytes(&bytes).unwrap_err(), Error::Damaged { offset: bytes.len() });
}

#[test]
fn the_embedded_weights_are_under_three_megabytes() {
    assert!(include_bytes!("../weights/english.bin").len() <= 3_000_000);
}
