"""Word lists for ranking. A small store cannot tell a common word from a telling one by counting."""

ENGLISH_STOP_WORDS = """
a about after again all also always am an and any are as at be because been before being both but by
can cannot could did do does doing don done each else etc even ever every for from had has have he
her here him his how i if in instead into is isn it its itself just let like ll may me might more
most much must my need needs never no nor not now of off ok okay on once one only onto or other
others otherwise our ours ourselves out over own per please rather re s same shall she should since
so some still such t than thank thanks that the their them then there these they this those though
through to too under unless until up us ve very via was we well were what whatever when where
whether which while who whose why will with within without won would yes yet you your
"""

OTHER_STOP_WORDS = """
aber als auch
auf aus bei beim das dass dem den der des die ein eine einem einen einer es fur im immer ist kein
keine mit muss mussen nach nicht nie noch nur oder sich sie sind sonst um und vom von vor wenn
werden wird zu zum zur al antes como con cuando de debe del desde despues el en entre esta este hay
la las lo los nunca para pero por porque que se siempre sin sobre son su sus un una y au aux avant
avec ce cette dans doit du est et il jamais le les ne ou par pas pour qui sans sont sur toujours une
ao com da dos em na nao nos os sem sempre um uma che della di gli non het een niet van voor без в
все всегда для до его если же за и из или к как на надо не нет никогда нужно о от перед по после при
с только у что чтобы это إلى أن على عن في قبل لا من और का की के को में से है
"""

COMMON_WORDS = """
able accept add ago ahead allow already another answer anything appear apply area around ask avoid away
back bad base become begin behind best better between big bit book break bring bug build call care carry
case cause change check choose clean clear close code come common company complete consider contain
continue copy correct cost count cover create current cut day decide default define describe design detail
differ different direct discuss document down draft drop during early easy edit effect eight either empty
enable end enough ensure enter entry example exist expect explain expose extra fail fall far fast feature
few field file fill final find finish first five fix follow form four fresh front full general get give go
goes good great group grow half hand handle happen hard head help hide high hit hold home hour idea
implement important improve include inside introduce issue item join keep kind know large last late later
lead learn least leave left less level life line link list little live load local long look lose lot low
main make many mark match matter mean meet member message method minute miss mode month morning move name
near new next nice night normal note nothing number offer office often old open option order outside page
paragraph part party pass past people person phase pick place plain plan play point possible prefer
prepare present previous problem process produce project proper prove provide public pull push put quarter
question quick raise reach read ready real reason receive refactor remain remember remove rename reply
replace report require rest result return review right room round rule run safe save say second section
see seem select send set setup several share short show side simple single site size skip small something
soon space split stand start state stay step stop story string support sure switch system take talk task
team tell test text thing think third three time title today top total touch try turn two type understand
update upgrade use used user value version view wait want watch way week whole wide word work write wrong
year src lib app py js ts tsx jsx md json yml yaml toml txt andern erstellen hinzufugen neu verwenden
actualizar agregar anadir corregir crear nuevo usar ajouter corriger utiliser добавить исправить
использовать новый обновить сделать файл
使用 修改 修复 添加 增加 新增 更新 实现 支持 问题 功能 文件 处理 进行 一个 时间 追加 修正 変更
実装 対応 問題 確認 作成 調査 場合 ファイル 機能 時間 추가 수정 사용 파일 문제
"""

# As a whole prompt, these name no subject.
REPLIES = """
again continue correct done fine fix go good great hello help next nice ok okay proceed resume retry right
run start stop sure thanks try wait work yes
"""

# Telling in a program, but just as often meant in their everyday sense.
EVERYDAY_WORDS = """
account action actual age agenda agree amount announce annual approve archive arrange arrive article ask
assign attend author automatic available average badge banner basic blog board body border bottom box
branch brand break budget business busy buy calendar candidate capital center chair channel chapter
character chart class client collect column comment community compare computer conference confirm contact
content contract contribute control convert corner country course customer daily data decision delivery
demo department desk develop device diagram display double draw drive editor element employee engineer
error event external extract family feedback figure flow folder footer format forward free friday function
future game gather guide header heading health hire history hotel house icon image import individual
information initial input internal interview invite job key kitchen label language laptop launch layer
layout leader legal letter library license limit lunch machine maintain manage manual map market material
measure media meeting menu mistake model module monday monthly multiple network news notice object operate
organize origin output owner pack paper parent partner path pattern permit personal picture policy
position post power practice present print private product profile program purpose quality range rate
record reduce reference region regular relate repeat request research resource response row safe sample
scale schedule screen season sentence serve service sheet shop sign slide social sort source special spell
staff standard statement station status store structure study style subject summary supply survey table
target template term ticket tidy tool topic track train travel unit valid various video visit visitor
website weekly welcome window yesterday zero
"""

# One subject a line: words that meet on a line count for part of a match.
SUBJECTS = """
money monetary price amount cent currency decimal fee rounding
payment pay billing bill charge checkout purchase refund subscription stripe paypal card
invoice receipt bill vat tax
numeric integer float decimal precision overflow bigint int
backup restore recover recovery dump snapshot disaster loss
consent optin optout cookie gdpr banner
analytics tracker telemetry pixel
privacy pii personal gdpr anonymise redact erasure sensitive forgotten mask scrub
login signin authenticate auth sso saml oauth oidc logout
password passphrase bcrypt argon2 argon2id hash credential
secret credential token vault confidential
permission authorize access role forbidden rbac privilege 403
tenant organisation workspace account isolation multitenant company
injection xss sanitize escape untrusted malicious csrf html markup
encrypt decrypt cipher tls ssl certificate https
signature hmac sign verify authentic forged spoof tamper genuine
database db sql postgres postgresql mysql sqlite
migration schema alembic ddl column alter
transaction commit atomic rollback
slow performance latency speed faster sluggish optimize bottleneck
cache memoize redis ttl expiry expire stale evict invalidate outdated refresh
concurrent parallel race lock mutex thread deadlock simultaneous goroutine contention
duplicate twice double idempotent idempotency repeat dedupe replay
retry backoff jitter transient attempt resend
timeout hang stall deadline stuck unresponsive freeze block
throttle ratelimit quota limiter burst 429 abuse
queue job worker background celery consumer
schedule cron periodic nightly recurring
deploy deployment release rollout ship publish production
rollback revert undo
container docker dockerfile pod kubernetes k8s helm
ci pipeline workflow jenkins
dependency package library lockfile install npm pip
log logging logger trace tracing
metric monitoring prometheus alert alarm dashboard grafana observability
health liveness readiness probe heartbeat keepalive
shutdown sigterm terminate graceful drain kill
crash panic exception segfault abort
memory ram oom leak heap exhaust
flaky intermittent nondeterministic unreliable sporadic
mock stub fake cassette
fixture factory seed sample demo
e2e playwright cypress selenium
date timezone utc timestamp datetime clock dst zone midnight daylight
translate translation locale i18n localize language plural multilingual
encoding unicode utf charset garble accent mojibake bom
accessibility a11y aria keyboard focus blind screenreader wcag voiceover talkback
colour color theme css dark palette style
dialog modal popup overlay
bundle chunk lazy webpack vite
email mail smtp inbox bounce newsletter
sms phone telephone mobile
upload attachment s3 bucket blob
csv spreadsheet excel xlsx export
pdf print printer font
pagination paginate paging cursor offset scroll
search lookup autocomplete typeahead filter
delete remove erase purge truncate wipe destroy
config configuration setting env environment environ
flag toggle
deprecate sunset backward compatible compatibility breaking legacy
endpoint route api
webhook callback
websocket socket stream sse realtime disconnect
validate validation invalid malformed
generate generated codegen regenerate autogenerate compile
lint linter formatter ruff eslint prettier
branch merge rebase cherry hotfix
changelog release
address postal postcode zip street
international abroad overseas customs foreign border country
inventory stock sku reserve oversell sell
batch bulk backfill mass
replica primary replication lag
cors origin
cancel abort interrupt cancellation
photo image picture thumbnail
infrastructure terraform provision
"""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
