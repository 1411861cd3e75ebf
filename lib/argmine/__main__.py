from argmine.cli import main

raise SystemExit(main())
