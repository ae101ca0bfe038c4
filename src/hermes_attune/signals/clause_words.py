"""The words by which `doubt` knows a clause's kind, in the seven languages."""

from ..text.tokens import words_of
from .scope import STOPS, word_set


def _phrases(text: str) -> tuple[str, ...]:
    """Each ends in a space, so that it matches whole words only."""
    return tuple(" ".join(words_of(phrase.strip())) + " " for phrase in text.split(","))


_ENGLISH_PEOPLE = word_set("""
    wife husband partner son daughter kid children child toddler teen teenager baby mum mom dad
    mother father parent sister brother cousin aunt uncle niece nephew gran grandma grandad grandpa
    friend roommate flatmate neighbour neighbor colleague coworker teammate intern boss manager
    client customer user student patient player reader people staff employee dog cat puppy hero
    villain enemy narrator protagonist girlfriend boyfriend someone he she they theyre buyer tenant
    researcher nurse driver visitor guest author reviewer agent teacher worker
""")
PEOPLE = {person + "s" for person in _ENGLISH_PEOPLE} | _ENGLISH_PEOPLE.union(word_set("""
    hijo hija hijos madre padre mamá papá abuela abuelo hermano hermana marido mujer esposa esposo
    amigo amiga compañero compañera vecino vecina novio novia niño niña niños cliente clientes
    usuario usuarios alumnos perro gato ella jefe jefa
    filho filha filhos mãe pai avó irmão irmã colega vizinho vizinha namorado namorada estagiário
    alunos cachorro chefe
    sohn tochter kinder mutter vater mama oma opa bruder schwester frau freund freundin kollege
    kollegin nachbar kunde kundin kunden nutzer schüler hund katze chef chefin
    сын дочь дочка дети ребенок мама папа бабушка дедушка брат сестра муж жена друг подруга коллега
    сосед клиент клиенты пользователи стажер собака кот начальник
"""))  # fmt: skip
DETERMINERS = word_set("""
    my our the a an his her their some new mi mis el la los las meu minha meus o os mein meine
    unser unsere der die мой моя мои наш наша
""")
UNSPACED_PEOPLE = _phrases("""
    他很, 他太, 他说, 他们, 她很, 她太, 她说, 她们,
    同事, 朋友, 用户, 客户, 孩子, 儿子, 女儿, 老公, 老婆, 室友, 队友, 学生, 我妈, 我爸,
    我朋友, 我同事, 我儿子, 我女儿, 我老公, 我老婆, 我室友, 我弟, 我妹, 我姐, 我哥, 夫が, 妻が,
    母が, 父が, 娘が, 息子が, 弟が, 妹が, 姉が, 兄が, 友達が, 同僚が, 後輩が, 彼が, 彼女が,
    祖母が, 祖父が, 子どもが, 子供が, ユーザーが
""")
PART_OF_ME = word_set("""
    brain head mind eyes body legs words screen letters text lines coffee tank week day night shift
    twins
""")
VERBS_OF_THINGS = word_set("is are was were has had got gets ran runs should looks will")
ORDERS = word_set("""
    add rename set create implement build define mark flag play write draft compose document name
    label tag sort filter detect handle display design draw generate insert replace remove log
    print plot count search grep install schedule describe store return throw raise catch style
    translate classify order recommend enable disable configure simulate roleplay pretend
    archive persist queue rent download subscribe
    añade agrega crea renombra pon marca escribe redacta dibuja recomienda traduce
    adiciona adicione cria crie renomeia coloca escreve escreva desenha recomenda traduz
    füge füg erstelle erstell benenne nenn setz setze markiere schreib schreibe formulier zeichne
    добавь создай переименуй назови поставь отметь напиши сочини нарисуй посоветуй
""")
UNSPACED_ORDERS = _phrases("""
    写一, 写个, 写句, 写段, 写篇, 帮我写, 添加, 新建, 创建, 加个, 加一个, 画一, 画个, 推荐, 播放
""")
LEAD_INS = word_set("please can could you now also ok then lets")
LOOKUPS = _phrases("""
    who sang, who sings, who wrote, who coined, who directed, who said, who played, who solved,
    who invented, what causes, what year, which year, which film, which movie, which book,
    which song, how do you say, how do i say, how to say, how do you spell, how to spell,
    how do you pronounce, how to pronounce, what are the signs, what are the symptoms,
    what are the causes, what are the effects, why do people, statistics on, studies on,
    symptoms of, signs of, causes of, definition of, lyrics to, lyrics for, etymology of,
    cómo se dice, cómo se escribe, quién canta, quién escribió, sinónimo, sinónimos, síntomas de,
    como se diz, como se fala, como se escreve, quem canta, quem escreveu, sintomas de,
    wie sagt man, wie schreibt man, wer singt, wer schrieb, studien über, studien zu,
    как по, как сказать, как пишется, как будет, кто поет, кто написал, синоним, синонимы, симптомы
""")
PAST = _phrases("""
    yesterday, last week, last month, last year, last time, back then, at first, i used to,
    we used to, i was, we were, was, earlier i was, years ago,
    ayer, antes estaba, al principio, la semana pasada, estaba, estuve,
    ontem, no começo, semana passada, eu estava, eu tava, estava, tava,
    gestern, vorhin, früher, anfangs, am anfang, letzte woche, ich war,
    вчера, раньше, сначала, на прошлой неделе, я был, я была,
    昨天, 之前, 以前, 上周, 一开始, 昨日は, さっきは, 先週は, 最初は, 以前は
""")
# After "was", the German words show that it means "what".
STILL_TRUE = word_set("""
    up awake wondering thinking hoping just pensando hasta no não не
    soll meinst heißt bedeutet ist wenn zum du passiert mache
""")
SUPPOSED = _phrases("""
    if, when, whenever, once, in case, check if, check whether, check that, check it, see if,
    see whether, test if, test whether, make sure, verify, confirm that,
    cuando, comprueba si, comprueba que, mira si, revisa si, quando, confere se, vê se,
    verifica se, falls, sobald, prüf ob, prüfe ob, schau ob, когда, проверь, 如果, 检查
""")

DEFINING = word_set("a an the one spelled spelt misspelled by")
NOT_A_NAME = STOPS | word_set(", : this that it my the your there here what why everything all")

BREAKS = STOPS | word_set(", : and but so pero aber но")
# A clause ends at a stop, or where the writer comes back into it.
ENDS = STOPS | word_set("""
    , : i im ive we you youre asap due before now quick quickly because
    y estoy tengo porque ya rápido e eu estou tô tenho já und ich weil schnell sofort и я мне быстро
    我 私
""")
ENDS_OF_PAST = BREAKS | word_set("now still y sigo e ainda und и")
