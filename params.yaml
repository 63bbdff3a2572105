# Every parameter of the pipeline, at its default until you change it.
# What runs the shards: local or ray
engine: local
# Worker processes; null takes one a core
workers: null
# A table (CSV or xlsx) that corrects single decisions
overrides: null

ingest:
  # Files, folders or globs to read
  inputs: [data/sample]
  # What reads the files: auto, a shipped source's name, or a .toml file of your own
  source: auto
  # Read only this many dialogues, for a trial
  limit: null
  # The encoding of the input; auto detects it
  encoding: auto
  # Fail past this share of bad records
  max_reject_share: 0.05
  # simplified converts Traditional script; keep leaves it
  script: simplified
  # Mask personal details: names, addresses, numbers, accounts and passwords
  mask: true
  # Kinds to leave unmasked, of name, address, phone, email, id, card, account, plate, secret
  mask_off: []
  # Files of further words to mask, one a line
  mask_words: []
  # Files of further regular expressions to mask, one a line
  mask_patterns: []
  # Files of texts that are never masked, one a line, such as your shop's address
  mask_keep: []
  # Dialogues that agree in this field share a split
  group_field: null
  # The field that holds the conversation's id, if its name is unusual
  id_field: null
  # The field that holds the list of messages, if its name is unusual
  turns_field: null
  # The field that holds the speaker, if its name is unusual
  role_field: null
  # The field that holds a message's text, if its name is unusual
  text_field: null
  # The field that holds a message's time, if its name is unusual
  time_field: null
  # The field that holds a row's place in its conversation, if its name is unusual
  order_field: null
  # The field that holds the question of a pair, if its name is unusual
  question_field: null
  # The field that holds the answer of a pair, if its name is unusual
  answer_field: null
  # The field that holds the response time in ms, if its name is unusual
  response_ms_field: null
  # The field that holds the emotion label, if its name is unusual
  emotion_field: null
  # The field that holds the scene, if its name is unusual
  scene_field: null
  # The field that holds the knowledge triples, if its name is unusual
  knowledge_field: null
  # Fields to carry into the meta column, such as a SKU or a rating
  keep_fields: []
  # Fields that are not to be read, though their name is known
  ignore_fields: []
  # The names of the columns, for tables that have no header
  columns: []
  # Further speakers who are the user
  user_roles: []
  # Further speakers who are the agent
  assistant_roles: []
  # For speakers of unknown side: auto, reject, first_is_user or first_is_assistant
  unknown_speakers: auto
  # The side of the account that exported a chat: user or assistant (as auto does)
  sender: auto
  # The unit of times that count from the start of a dialogue: auto, s or ms
  time_unit: auto
  # The unit of a response time whose name does not give it: auto, s or ms
  response_unit: auto
  # For dates such as 01/02/24: auto, dmy, mdy or ymd
  date_order: auto
  # Whether LCCC or .conv text has spaces or slashes between its words: auto, true or false
  cut_into_words: auto
  # Whether rows with one id in two files are one conversation: auto, true or false
  ids_span_files: auto
  # A longer silence between the rows of a conversation starts a new dialogue
  max_idle_minutes: null

clean:
  # The most train rows of one stock reply; null for no cap
  max_repeats: 20
  # A reply with one of these flags gets no row
  drop_flags: []
  # TOML files of drop, flag and replace rules, or the ready set `weibo`
  rules: []
  # Functions that judge messages, as `file.py:function` or `module:function`
  plugins: []

segment:
  # Words that are always whole, one a line
  lexicon: null
  # Sentences cut into words, space-separated or CoNLL-U, to learn from
  gold: []
  # A copy of an earlier run's segmenter folder, used without adapting
  model: null
  # The share of distinct messages to adapt on
  sample_share: 0.1
  # The cap on that sample
  max_sample_characters: 60000

merge:
  # A gap this long or longer parts messages that stand alone
  max_gap_ms: 800
  # A cosine this high or higher links two messages
  similarity: 0.65
  # What cannot stand alone joins its neighbour, whatever the gap
  attach_fragments: true
  # A silence this long or longer parts any two messages
  max_silence_s: 600
  # The request that the reply answers, or the whole run
  query: request
  # Old exchanges are trimmed to this many user messages
  max_context_rounds: 6
  # Any sentence-transformers model
  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

adversarial:
  # Look for dialect in unlabelled messages
  detect_dialect: true
  # Look for typos in unlabelled messages
  detect_typos: true
  # The evidence that detects a dialect; a word that only it has gives 5
  dialect_evidence: 5
  # Your own dialect entries, a line each: `wuu 侬 你`
  dialect_lexicon: null
  # The spelling corrector: a masked language model or a fine-tuned one
  model: google-bert/bert-base-chinese

split:
  # Seeds the hash that assigns dialogues
  seed: 0
  # The share of dialogues for validation
  validation: 0.05
  # The share of dialogues for test
  test: 0.05
  # A table of dialogues that keep their split; an upgrade writes it
  kept: null
  # Dialogues that share this much of their text (Jaccard) are twins
  near_duplicate: 0.6
  # The most that detection alone moves to the adversarial split
  max_detected_share: 0.2

variants:
  # The most variants of one reply
  count: 3
  # Give train replies variants too
  train: false
  # A file in Cilin's format, whose groups come before the shipped ones
  thesaurus: null
  # A knowledge base: triples as JSON, JSONL, CSV or TSV
  knowledge: null
  # A UDPipe 1 model for Simplified Chinese; null takes the shipped one
  parser: null
  # The sentence-transformers model that checks the meaning
  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  # The least cosine of a variant with its reply
  similarity: 0.8

export:
  # The budget of a row of conversations/, in characters or tokens
  max_length: 2048
  # The model whose tokenizer.json counts tokens; null counts characters
  tokenizer: null
  # What each message costs besides its text, for the chat template's marks
  message_overhead: 5
  # The most exchanges that are repeated, with weight 0, after a cut
  context_exchanges: 2

score:
  # Files or folders of model replies; each is compared with the first
  replies: []
  # The splits that the replies answer, in order
  splits: [test, adversarial]
  # The replies' column in a table; null finds it by its name
  column: null
  # crf, char or whitespace
  tokenizer: crf
  # Fold punctuation and thousands separators on both sides
  normalize: true
  # BLEU's smoothing: add-k, exp, floor, nltk or none
  smoothing: add-k
  # The constant of add-k, floor and nltk smoothing
  k: 0.1
  # BLEU's weight for each n-gram order
  weights: [0.25, 0.25, 0.25, 0.25]
  # How many times as much recall counts in chrF
  beta: 2.0
  # BLEU's share in the blend of BLEU and chrF
  alpha: 0.5
  # Your own dialect words, for Adversarial BLEU
  lexicon: null
  # Resamples for intervals and p-values; 0 for none
  resamples: 1000
  # Seeds the resampling
  seed: 0
  # Compute BERTScore too
  bertscore: false
  # The encoder for BERTScore
  bertscore_model: google-bert/bert-base-chinese
  # Its layer; null is two thirds of the way up
  bertscore_layer: null
  # Weigh BERTScore's tokens by their rarity in the references
  bertscore_idf: false
  # Rescale BERTScore so that unrelated references score 0
  bertscore_baseline: false
