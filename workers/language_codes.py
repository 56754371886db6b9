"""Tesseract's codes for languages, and which of them someone meant by another name."""

# Each code, its two-letter code if it has one, and the language's name in English.
_TABLE = """
afr af afrikaans, amh am amharic, ara ar arabic, asm as assamese, aze az azerbaijani, aze_cyrl, bel be belarusian,
ben bn bengali, bod bo tibetan, bos bs bosnian, bre br breton, bul bg bulgarian, cat ca catalan, ceb cebuano,
ces cs czech, chi_sim zh chinese, chi_sim_vert, chi_tra, chi_tra_vert, chr cherokee, cos co corsican, cym cy welsh,
dan da danish, deu de german, div dv divehi, dzo dz dzongkha, ell el greek, eng en english, enm, epo eo esperanto,
est et estonian, eus eu basque, fao fo faroese, fas fa persian, fil tl filipino, fin fi finnish, fra fr french, frk,
frm, fry fy frisian, gla gd gaelic, gle ga irish, glg gl galician, grc, guj gu gujarati, hat ht haitian,
heb he hebrew, hin hi hindi, hrv hr croatian, hun hu hungarian, hye hy armenian, iku iu inuktitut, ind id indonesian,
isl is icelandic, ita it italian, ita_old, jav jv javanese, jpn ja japanese, jpn_vert, kan kn kannada,
kat ka georgian, kat_old, kaz kk kazakh, khm km khmer, kir ky kyrgyz, kmr ku kurdish, kor ko korean, kor_vert, lao lo,
lat la latin, lav lv latvian, lit lt lithuanian, ltz lb luxembourgish, mal ml malayalam, mar mr marathi,
mkd mk macedonian, mlt mt maltese, mon mn mongolian, mri mi maori, msa ms malay, mya my burmese, nep ne nepali,
nld nl dutch, nor no norwegian, oci oc occitan, ori or oriya, pan pa punjabi, pol pl polish, por pt portuguese,
pus ps pashto, que qu quechua, ron ro romanian, rus ru russian, san sa sanskrit, sin si sinhala, slk sk slovak,
slv sl slovenian, snd sd sindhi, spa es spanish, spa_old, sqi sq albanian, srp sr serbian, srp_latn, sun su sundanese,
swa sw swahili, swe sv swedish, syr syriac, tam ta tamil, tat tt tatar, tel te telugu, tgk tg tajik, tha th thai,
tir ti tigrinya, ton to tongan, tur tr turkish, uig ug uyghur, ukr uk ukrainian, urd ur urdu, uzb uz uzbek, uzb_cyrl,
vie vi vietnamese, yid yi yiddish, yor yo yoruba
"""
_ROWS = [row.split() for row in _TABLE.split(",")]
_CODE_OF = {name: row[0] for row in _ROWS for name in row}

CODES = frozenset(row[0] for row in _ROWS)


def code_meant(name: str) -> str | None:
    """Such as `fra` for `French`, `fr`, `fr_CA`, `fre` or `francais`."""
    name = name.lower()
    if code := _CODE_OF.get(name) or _CODE_OF.get(name.partition("_")[0]):
        return code
    alike = (code for known, code in _CODE_OF.items() if known.startswith(name) or name.startswith(code))
    return next(alike, None)
