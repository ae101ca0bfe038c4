"""Cutting a message into the words that the trained models know."""

import re
import unicodedata

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = r"\?[?!]?|![?!]?|\.\.|[.,:\"]"
_ASCII_TOKEN = re.compile(rf"[a-z]+|0+|{_MARKS}")
# Chinese and Japanese have no spaces, so each character is a word. So is each emoji.
_TOKEN = re.compile(
    rf"[^\W\d_{_UNSPACED}]+|[{_UNSPACED}\u2600-\u27bf\U0001f300-\U0001faff]|0+|{_MARKS}"
)
_ASCII_FOLD = bytes.maketrans(b"123456789;\n", b"000000000..")

_TRADITIONAL = (
    "這們個麼嗎說話還沒對錯為會時間問題煩氣讓給過來開關東樣點幾趕緊馬擔憂懼腦學習愛終於決興專別擾簡單亂從裡裏"
    "頭緒辦講釋麽懶覺睏壞錢寫發現經歷應該實際無語夠遲鐘線線幫請謝選擇議創靈電機記憶體溫傘預報週計劃畫檔碼測試"
    "剛纔聽見讀廢遊戲萬丟刪確認險慮張壓嚇啟動運轉執復雜厲讚贊棄瘋滾爛難與後裝進邊麵號處歡約訴論較趨勢審"
)
_SIMPLIFIED = (
    "这们个么吗说话还没对错为会时间问题烦气让给过来开关东样点几赶紧马担忧惧脑学习爱终于决兴专别扰简单乱从里里"
    "头绪办讲释么懒觉困坏钱写发现经历应该实际无语够迟钟线线帮请谢选择议创灵电机记忆体温伞预报周计划画档码测试"
    "刚才听见读废游戏万丢删确认险虑张压吓启动运转执复杂厉赞赞弃疯滚烂难与后装进边面号处欢约诉论较趋势审"
)
# People leave accents out, and keyboards differ in their quotes and stops.
_FOLD = str.maketrans(
    "áàâãäçéèêíìñóòôõöúùüё“”„«»「」『』。、;\n123456789" + _TRADITIONAL,
    'aaaaaceeeiinooooouuuе""""""""".,..000000000' + _SIMPLIFIED,
    "'’‘ʼ´\u00ad\u200b\u200c\u200d\u2060\ufeff",
) | {ord("ß"): "ss"}


def words_of(text: str) -> list[str]:
    """Lower-case words without apostrophes or accents, and stops. Every digit becomes 0."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.encode().lower().translate(_ASCII_FOLD, b"'").decode())
    plain = unicodedata.normalize("NFKC", text.replace("´", "'"))
    return _TOKEN.findall(plain.lower().translate(_FOLD))
