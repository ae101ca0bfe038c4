"""The words by which descriptions are told from placeholders. Model-written.

A language that is missing here is still judged, by length and syntax alone.
"""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Lower case, without the accents that people leave off."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", bare)


def _words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


def _any(text: str) -> str:
    """A pattern for any of the words, in which `_` stands for a space."""
    return f"(?:{'|'.join(fold(text).split()).replace('_', ' ')})"


OPENERS = _words("""
    the a an that this those these some my our his her their its what how whatever
    el la los las lo un una ese esa eso esos esas aquel aquella aquello o os um uma aquele aquela
    aquilo esse essa le les l' une ce cet cette ces il gli un' quel quella quello quell'
    der die das den dem ein eine einen dieser diese dieses diesen het een dat det där
    тот та то те эта этот это эту ту той ця ten ta şu bu itu cái αυτό το η ο 그 저 वो वह
""")
"""Articles and demonstratives."""

RELATIVES = _words("that which who whose where when what how why you you're")
"""English words that are as much at home in a wordy placeholder as in a description."""

GROPING = RELATIVES | _words("""
    thing things thingy thingie thingamajig thingamabob whatsit whatchamacallit doohickey doodad
    gizmo stuff whatever whichever whatsitsname something somebody someone guy dude lady bloke
    that's thats those what's whats called kinda sorta
    cosa cosita coso chisme cacharro eso esa ese aquel aquella aquello que donde cuando cual
    coisa negócio treco troço trem aquele aquela aquilo onde quando truc machin bidule chose
    qui qu' dont quand quel quella quello che aggeggio roba ding dings dingens dingsda dingsbums
    zeug dieses womit wenn wo welche dingetje dat waarmee grej grejen grejs som dims dippedutt
    juttu joka jolla jossa coś który która które którym którego věc který která které izé ami
    amivel chestia şey şeyi zımbırtı hani yang itu anu cái mà thứ
    штука штуку штуки штуковина штуковину фигня фигню хрень тот ту который которая которое
    которые которым которой которую когда где чтобы что який яка яке коли що πράγμα που
    الشيء الذي التي اللي ذلك تلك چیزی که همون اون הדבר ההוא הזה
    वो वह जो जिससे जिसमें चीज़ चीज वाला वाली वाले wala wali woh cheez jo সেই যেটা যে জিনিস
    그 그거 거 것 뭐더라 뭐시기
""")
"""Vague nouns, relative pronouns and question words."""

GROPING_PARTS = re.compile(
    _any("""
        那个 那個 那种 那種 那款 那本 那部 那位 那家 那条 那首 那啥 嗰個 东西 東西 玩意 什么 什麼
        用来 用來 叫啥 やつ ヤツ あれ アレ あの 例の みたいな なんとか 何とか っていう ための
        ときに 時に するもの ที่ใช้ ที่ทำ ที่เอา ที่ช่วย อันที่ ตัวที่ สิ่งที่ อะไร นั้น
    """)
    + r"|[가-힣][는던] \w|\b(?:word|term|name) for\b|\bthe one\b|\blike .{1,40} but\b"
    + r"|\b(?:kind|sort) of\b|\bopposite of\b|, (?:der|die|das|mit de[mr]|bei de[mr]) "
)

LINKING = _words("""
    the a an of for to in on at by with from about into over under like than but and or is are
    was were it its we i they my our can does do has have not without between after before
    de del d' para por con sin en el la los las un una y se da do das dos em com pra no na um uma
    du des pour avec sans dans sur le les l' une et à au di della dell' per il
    der die den dem ein eine für mit von zum zur im beim aus und man van voor met het een
    för att med av på til dla z w pro için ile untuk dari của để cho
    для в на с из по от у к про з για με του της من في على عن برای של עם का की के में से को
""")
LINKING_PARTS = re.compile("[的をがにでの]|ที่|สำหรับ")

KEYWORDS = _words("""
    if else elif elsif unless and or not in is as for of with end each range then eq ne lt gt le ge
    typeof instanceof new await
""")
HELPERS = _words("""
    if else unless each range end define block template include partial yield outlet render
    mut lookup concat printf println len and or eq ne gt lt ge tpl t i18n trans link-to textarea
    cite infobox use action component input capitalize pluralize truncate uppercase lowercase
    titleize humanize embed
""")
"""Words that open a call in the template languages that need no brackets for one."""

ENGLISH_FIELDS = _words("""
    name names surname date time day month year address email e-mail phone number no id code title
    subject company organization organisation city state country zip postcode amount total price
    balance cost fee rate salary quantity count link url signature position role department
    location venue description summary details text content body message question answer input
    output query context topic field value variable placeholder line status type reason period
    deadline term method greeting salutation front back sentence meaning reading definition notes
    customer client recipient sender manager product item items list info information version
    token password username style audience tone language response history document data goal task
    due logo image header footer
""")
OTHER_FIELDS = _words("""
    nombre apellido apellidos fecha dirección correo teléfono número empresa importe monto precio
    ciudad hora código cidade ville heure città stadt город время должность
    nome sobrenome data endereço valor telefone nom prénom adresse numéro montant société
    cognome indirizzo importo vorname nachname datum anrede betrag nummer firma naam bedrag namn
    navn nimi imię nazwisko nazwa numer adres kwota jméno adı soyadı tarihi numarası nama tanggal
    nomor alamat tên ngày имя фамилия отчество фио дата адрес номер сумма название наименование
    ім'я назва όνομα ημερομηνία اسم الاسم تاريخ رقم عنوان نام שם תאריך מספר नाम तारीख पता संख्या
""")
FIELD_PARTS = re.compile(
    _any("""
        名 名称 名稱 名字 名前 日期 时间 時間 地址 电话 電話 号 號 号码 金额 金額 数量 内容 內容
        标题 邮箱 问题 描述 摘要 信息 链接 日 日付 日時 住所 料金 期限 アドレス タイトル 本文 質問
        费用 价格 编码 单位 部门 职位 公司 地点 会場 価格 部署
        नाम 이름 성명 날짜 주소 번호 금액 일자 명 nummer datum adresse betrag
    """)
    + r"$|^(?:ชื่อ|วันที่|ที่อยู่|เลขที่|หมายเลข|จำนวน|(?:name|date) (?:de[rs]|du|de|d')\b)"
)

INSTRUCTION = re.compile(
    r"^(?:please )?"
    + _any("""
        insert enter paste describe fill_in specify provide put_your add_your type_your write_your
        write_a your todo tbd fixme placeholder optional lorem_ipsum
        inserta insertar inserte escribe escriba introduce ingrese insira inserir digite seu sua
        tu su votre insérer insérez saisir entrez inserisci inserire ihr ihre dein deine
        вставьте введите укажите ваш ваша ваше
    """)
    + r"\b|^(?:请?(?:在此|此处|填写|填入)|请输入|ここに|여기에)|を(?:入力|記入)$|^hier\b|\b"
    + _any("here aquí ici einfügen eintragen eingeben здесь сюда")
    + r"\W*$"
)
"""A placeholder that tells its reader what to put there."""

REQUEST = re.compile(
    r"(?:\b"
    + _any("""
        use using add try set_up setup configure enable run explain need needs want move_to
        usa usar añade adiciona utilise nimm nutze поставь используй добавь настрой
    """)
    + r"(?: an?| the)? |用|一下|换成|配置)\Z"
)
"""Words before the braces that ask for the thing in them."""
ADOPTION = re.compile(
    r"(?:\b"
    + _any("""
        install learn switch_to migrate_to instalar? instale installe installa installiere установи
    """)
    + r"(?: an?| the)? |[装裝](?:一下)?)\Z"
)
"""Requests that nobody makes of a form's field."""

MENTION_BEFORE = re.compile(
    r"\b(?:saying|says|said|prints|outputs|shows|reads|replace):? (?:[\"“][^\"”]*|')?\Z"
)
MENTION_AFTER = re.compile(
    r"\W{0,2}"
    + _any("""
        helper tag placeholder field macro syntax hatnote banner template partial expression
        is_(?:deprecated|undefined|empty|blank|null) (?:is_not|isn't)_(?:valid|defined|replaced)
        (?:does_not|doesn't|won't)_(?:render|expand|compile|get_replaced) renders evaluates
        do_(?:on|in) (?:in|to)_(?:the|my|our)_(?:subject|greeting|signature|letter)
    """)
    + r"\b"
)
"""Words around the braces that speak of the braces themselves."""

WIKI_NOTICE = re.compile(
    r"\b(?:needed|stub|citations?|cleanup|disambiguation|sources|section|dates|sidebar|navbox)$"
    r"|^(?:unsubscribe|view in browser|not to be confused|нет источник)"
)
SALUTATION = re.compile(
    r"(?:\b"
    + _any("""
        dear hi hello hey regards sincerely hola estimad[oa] querid[oa] olá prezad[oa] bonjour
        cher chère hallo liebe[r]? geehrte[r]? gentile beste уважаем\\w+ здравствуйте привет
    """)
    + r"|尊敬的|亲爱的|प्रिय|عزيزي|เรียน)[ ,]{0,2}\Z"
)
TEMPLATE_TALK = re.compile(
    r"\b"
    + _any("""
        templat placeholder jinja django nunjucks twig liquid handlebars mustache helm hugo ember
        vue angular jsx blade ansible mail.?merge merge_(?:field|tag) mailchimp docusign hubspot
        anki cloze wiki mediawiki navbox infobox transclu latex bibtex f-string format_string
        curly braces interpolat substitut unrendered render(?:s|ed|ing) (?:not|\\w+n.t)_render
        literal boilerplate variable
        blank shows_(?:up_)?as keep_seeing tagged is_empty campaign newsletter
        vacío vazio bleibt_leer reste_vide википеди подставля
        plantilla modèle gabarit publipostage vorlage platzhalter serienbrief modello sjabloon
        szablon şablon шаблон mala_direta
    """)
    + "|"
    + _any("""
        模板 模版 範本 占位 变量 为空 花括号 渲染 テンプレ 差し込み 変数 空欄 템플릿 변수
        قالب תבנית เทมเพลต
    """)
    + r"|\{%"
)
